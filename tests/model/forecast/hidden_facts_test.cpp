#include "base/errors.hpp"
#include "base/text.hpp"
#include "support/boot_hosts.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

// Hosts are drawn whole, with every fact that their kernel goes by. The forecast is then told less and less of them.
namespace {

PretendHost cascade_lake_with_every_flaw() {
  auto host = skylake_host();
  host.cpu.features->insert({"arch_capabilities", "bhi", "flush_l1d"});
  for (const auto* file : {"l1tf", "mmio_stale_data", "srbds", "gather_data_sampling", "reg_file_data_sampling",
                           "vmscape", "spectre_v1", "indirect_target_selection", "itlb_multihit"}) {
    host.lines[file] = "Mitigation: any";
  }
  host.lines["l1tf"] += "; VMX: any";
  return host;
}

PretendHost zen5_host() {
  auto host = zen2_host();
  host.cpu.family = 0x1a;
  host.cpu.features->insert("ibrs_enhanced");
  host.lines["retbleed"] = "Not affected";
  return host;
}

model::Snapshot state_of(const PretendHost& host) { return model::state_in(host.readings_after(0)); }

class DrawnHost {
 public:
  explicit DrawnHost(Random& random) : random_{random}, shown_{draw_kind()}, whole_{draw_facts()} {
    before_ = boot_with(whole_.boot_flags);
    for (const auto& [flaw, line] : before_.lines) shown_.lines[model::file_of(flaw)] = line;
    if (before_.smt != shown_.cpu.smt) shown_.cpu.smt_control = "off";
    shown_.cpu.smt = before_.smt;
    if (shown_.lines.contains("tsx_async_abort") && base::contains(shown_.lines["tsx_async_abort"], "TSX disabled"))
      shown_.cpu.features->erase("rtm");
  }

  [[nodiscard]] const PretendHost& shown() const { return shown_; }

  std::string draw_flags(std::size_t count) {
    const auto known = model::known_boot_flags();
    const model::BootHost host{flaws(shown_.lines), shown_.cpu, shown_.kernel};
    std::map<std::string_view, std::string_view> by_setting;
    while (by_setting.size() < count) {
      const auto& row = known[random_.below(known.size())];
      if (!host.why_ignored(row)) by_setting[row.setting()] = row.text;
    }
    std::string flags;
    for (const auto& [setting, text] : by_setting) flags.append(text) += ' ';
    return flags;
  }

  std::set<model::Opening> truly_weaker_with(const std::vector<std::string>& flags) {
    auto after = boot_with(flags).protections();
    std::set<model::Opening> weaker;
    for (const auto& [opening, protection] : before_.protections()) {
      if (after[opening] < protection) weaker.insert(opening);
    }
    return weaker;
  }

 private:
  PretendHost draw_kind() {
    constexpr std::array kinds{skylake_host, cascade_lake_with_every_flaw, ice_lake_host, zen2_host, zen3_host,
                               zen5_host};
    constexpr std::array releases{"5.10.0", "5.14.0-570.el9", "6.1.0", "6.12.0", "6.16.0", "6.17.0", "7.3.0"};
    auto host = kinds.at(random_.below(kinds.size()))();
    host.kernel.release = releases.at(random_.below(releases.size()));
    host.kernel.unprivileged_ebpf = random_.one_in(4);
    for (auto& [option, is_on] : host.kernel.options) is_on = is_on != random_.one_in(8);
    if (host.cpu.smt == true) host.cpu.smt_control = "on";
    return host;
  }

  model::BootHost draw_facts() {
    const auto flags = draw_flags(random_.below(5));
    for (const auto flag : base::words(flags)) shown_.kernel.boot_flags->emplace_back(flag);
    model::BootHost whole{flaws(shown_.lines), shown_.cpu, shown_.kernel};
    whole.known.erase(model::microcode_for(model::Flaw::gds));
    whole.known[model::Hidden::smt_off_by_hand] = random_.one_in(8);
    return whole;
  }

  model::Booted boot_with(const std::vector<std::string>& flags) {
    for (;;) {
      auto booted = model::boot(whole_, flags, {});
      if (!booted.stopped_at) return booted;
      whole_.known[*booted.stopped_at] = random_.one_in(2);
    }
  }

  Random& random_;
  PretendHost shown_;
  model::BootHost whole_;
  model::Booted before_;
};

std::string hide_a_fact(PretendHost& host, Random& random) {
  auto& options = host.kernel.options;
  const auto one_of = [&](auto& all) { return std::next(all.begin(), static_cast<long>(random.below(all.size()))); };
  switch (random.below(7)) {
    case 0:
      options.clear();
      return "the build";
    case 1:
      host.kernel.unprivileged_ebpf.reset();
      return "eBPF";
    case 2:
      host.cpu.smt.reset();
      host.cpu.smt_control.reset();
      return "SMT";
    case 3:
      host.cpu.smt_control.reset();
      return "SMT's control";
    case 4: {
      auto& [file, line] = *one_of(host.lines);
      line.clear();
      return file;
    }
    default:
      for (int count = 0; count < 4 && !options.empty(); ++count) options.erase(one_of(options));
      return "some options";
  }
}

// Nothing where the forecast refuses, which calls nothing safe.
std::optional<model::Reboot> forecast_or_refusal(const PretendHost& host, const std::string& flags) {
  try {
    return model::reboot_rules_of(state_of(host)).with(flags);
  } catch (const base::ParseError&) {
    return std::nullopt;
  } catch (const base::Unavailable&) {
    return std::nullopt;
  }
}

void check_lists_all(const model::Exposure& exposure, const std::set<model::Opening>& openings) {
  for (const auto& opening : openings) {
    CAPTURE(base::name_of(opening.flaw), base::name_of(opening.attack));
    CHECK((exposure.openings.contains(opening) || exposure.unexplained.contains(model::file_of(opening.flaw))));
  }
}

// Returns whether the flags expose anything.
bool check_while_hiding_facts(DrawnHost& drawn, const std::string& flags, Random& random) {
  auto host = drawn.shown();
  CAPTURE(host.kernel.release, *host.kernel.boot_flags, flags, host.lines);
  auto reboot = forecast_or_refusal(host, flags);
  if (!reboot) return false;
  CHECK(reboot->exposes.unexplained.empty());
  const auto truth = drawn.truly_weaker_with(reboot->boot_flags);
  check_lists_all(reboot->exposes, truth);

  std::vector<std::string> hidden;
  for (int step = 0; step < 3; ++step) {
    std::set<model::Opening> listed;
    for (const auto& [opening, gap] : reboot->exposes.openings) listed.insert(opening);
    const auto files = reboot->exposes.files();
    hidden.push_back(hide_a_fact(host, random));
    CAPTURE(hidden);
    reboot = forecast_or_refusal(host, flags);
    if (!reboot) break;
    check_lists_all(reboot->exposes, listed);
    CHECK(std::ranges::includes(reboot->exposes.files(), files));
  }
  return !truth.empty();
}

}  // namespace

TEST_CASE("hiding a fact never shortens the list of what may open, which holds all that truly does") {
  const int seed = GENERATE(range(0, 10));
  Random random{seed};
  int exposing = 0;
  for (int round = 0; round < 30; ++round) {
    CAPTURE(seed, round);
    DrawnHost drawn{random};
    const auto flags = random.one_in(4) ? std::string{model::default_flags} : drawn.draw_flags(1 + random.below(3));
    exposing += check_while_hiding_facts(drawn, flags, random) ? 1 : 0;
  }
  CHECK(exposing > 0);
}

TEST_CASE("a stock kernel whose build can be read gets plain answers") {
  auto host = GENERATE(skylake_host(), zen2_host(), zen3_host());
  const auto usual = model::usual_reboots_of(state_of(host));
  CHECK(usual.left_out.empty());
  CHECK(usual.options.size() > 8);
  for (const auto& reboot : usual.options) {
    CAPTURE(host.lines, reboot.flags);
    CHECK(reboot.exposes.unexplained.empty());
    CHECK(reboot.exposes.rests_on.empty());
    const auto is_certain = [](const auto& one) { return one.second.is_certain; };
    CHECK(std::ranges::any_of(reboot.exposes.openings, is_certain) != reboot.exposes.is_proven_none());
  }
}
