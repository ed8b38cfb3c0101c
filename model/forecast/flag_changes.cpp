#include "model/forecast/flag_changes.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"

namespace model {
namespace {

constexpr std::size_t most_flags = 64;

[[noreturn]] void reject_unknown(std::string_view flag) {
  std::vector<std::string_view> alike;
  for (const auto* row : rows_named_as(flag)) alike.push_back(row->text);
  throw base::ParseError{"the forecast has no rule for " + std::string{flag} +
                         (alike.empty() ? "; the manual's boot-flags.md lists the flags that it knows"
                                        : "; it knows " + base::join(alike, " "))};
}

void require_followed(const std::string& flag, const BootFlag& row, const BootHost& host) {
  if (const auto cause = host.why_ignored(row)) throw base::ParseError{flag + " " + *cause};
  if (row.since > host.version) {
    throw base::ParseError{flag + " came with Linux " + row.since->text() + ", and this kernel, " +
                           host.version.text() + ", is not known to have it"};
  }
  if (const auto option = row.needed_option(); option && host.rules_out(*option)) {
    throw base::ParseError{flag + " needs " + std::string{base::name_of(*option)} +
                           ", and this kernel was built without it"};
  }
  if (row.smt != SmtChoice::as_it_is && !host.processor.smt)
    throw base::Unavailable{flag + " is about SMT, and whether that is on is not known"};
}

// Two flags may have the same meaning, as nopti and pti=off do.
bool say_the_same(const std::vector<const BootFlag*>& one, const std::vector<const BootFlag*>& other) {
  return one == other || (one[0]->choice == Choice::off && other[0]->choice == Choice::off);
}

}  // namespace

std::vector<std::string> flags_after(const BootHost& host, const std::vector<std::string_view>& asked) {
  if (asked.empty()) throw base::ParseError{"no flag is given; for none at all, ask for " + std::string{default_flags}};
  if (asked.size() > most_flags) throw base::ParseError{"more than " + std::to_string(most_flags) + " flags are given"};
  std::map<std::string_view, std::string> by_setting;
  std::vector<std::string> added;
  for (const auto one : asked) {
    if (one == default_flags) continue;
    const std::string flag{one};
    const auto rows = rows_for(flag);
    if (rows.empty()) reject_unknown(flag);
    for (const auto* row : rows) require_followed(flag, *row, host);
    const auto [earlier, is_new] = by_setting.emplace(rows[0]->setting(), flag);
    if (is_new) added.push_back(flag);
    if (!say_the_same(rows_for(earlier->second), rows))
      throw base::ParseError{earlier->second + " and " + flag + " set the same thing; give one"};
  }

  const bool starts_afresh = std::ranges::count(asked, default_flags) > 0;
  auto flags = host.boot_flags;
  std::erase_if(flags, [&](const std::string& flag) {
    const auto alike = rows_named_as(flag);
    return !alike.empty() && (starts_afresh || by_setting.contains(alike[0]->setting()));
  });
  flags.insert(flags.end(), added.begin(), added.end());
  return flags;
}

std::vector<std::string> flags_without_rules(const std::vector<std::string>& flags) {
  // The first two only make PTI dearer, and the last only adds a defence.
  constexpr auto harmless = std::to_array<std::string_view>({"nopcid", "noinvpcid", "kvm.mitigate_smt_rsb"});
  std::vector<std::string> found;
  std::ranges::copy_if(flags, std::back_inserter(found), [&](const std::string& flag) {
    return rows_for(flag).empty() && std::ranges::count(harmless, base::cut(flag, '=').first) == 0;
  });
  return found;
}

}  // namespace model
