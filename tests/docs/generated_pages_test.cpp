// The pages of the manual that are made from the code's own tables.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "exporter/metrics/table.hpp"
#include "model/forecast/boot_flags.hpp"
#include "model/prices/price_list.hpp"
#include "render/words/numbers.hpp"
#include "support/expected.hpp"

namespace {

std::string metrics_page() {
  std::string page =
      "# Metrics\n\n<!-- Generated from exporter/metrics/table.cpp by `UPDATE_EXPECTED=1 build/unit_tests`. -->\n\n"
      "A value that is not known is absent, never zero, and so is a label. Ratios are fractions: 0.07 is 7%.\n"
      "[Method](method.md) says how the figures are made.\n";
  for (const auto& group : exporter::metric_table()) {
    page += fmt::format("\n## {}\n\n| Name | Type | Labels | Meaning |\n|---|---|---|---|\n", group.title);
    for (const auto& metric : group.metrics) {
      const auto labels = metric.labels.empty() ? "" : fmt::format("`{}`", fmt::join(metric.labels, "`, `"));
      page += fmt::format("| `{}` | {} | {} | {} |\n", metric.name, base::name_of(metric.type), labels, metric.help);
    }
  }
  return page;
}

std::string figure_text(double figure) {
  constexpr double least_rounded = 10;
  return figure >= least_rounded ? render::count_text(figure) : fmt::format("{:.2g}", figure);
}

std::string estimate_text(const model::Estimate& estimate, std::string_view unit = "") {
  if (estimate.high == 0) return "";
  return fmt::format("{}{} ({} to {})", figure_text(estimate.value), unit, figure_text(estimate.low),
                     figure_text(estimate.high));
}

std::string floor_row(const model::Microarchitecture* cpu) {
  return fmt::format("| {} | {} | {} | {} |\n", cpu != nullptr ? cpu->name : "Any other x86 CPU",
                     cpu != nullptr ? figure_text(cpu->instruction_cycles) : "",
                     estimate_text(model::syscall_floor_of(cpu).cycles), estimate_text(model::ibpb_cycles_of(cpu)));
}

std::string price_row(const model::Charge& charge) {
  using enum model::PaidOn;
  const std::map<model::PaidOn, std::string_view> places{{entry, "Each entry"},
                                                         {system_call, "Each system call"},
                                                         {context_switch, "Each switch"},
                                                         {kernel_code, "Kernel code"},
                                                         {refill, "Each refill of 64 pages"}};
  return fmt::format(
      "| `{}`{}{} | {} | {} | {} | {} |\n", charge.mechanism, charge.variant.empty() ? "" : ", ", charge.variant,
      places.at(charge.paid_on),
      charge.paid_on == kernel_code ? estimate_text(charge.amount * 100, "%") : estimate_text(charge.amount, " cycles"),
      base::name_of(charge.source), charge.rests_on);
}

std::string prices_page() {
  std::string page = R"(# Prices and floors

<!-- Generated from model/prices/floor.cpp and model/prices/price_list.hpp by `UPDATE_EXPECTED=1 build/unit_tests`. -->

Where this host cannot measure a price, the overhead rests on these figures. Each has its interval in brackets.
`model/overhead/README.md` says how they are used, and names the authors' works.

## Floors

All are in cycles. The instructions' and the IBPB's are Behrens', and the floor adds Linux's own code, from Sauthoff.

| CPU | `syscall` + `sysret` | A null call without mitigations | One IBPB |
|---|---|---|---|
)";
  for (const auto& cpu : model::published_microarchitectures()) page += floor_row(&cpu);
  page += floor_row(nullptr) + R"(
## Prices

| Mechanism | Paid on | Price | Evidence | Rests on |
|---|---|---|---|---|
)";
  for (const auto& charge : model::price::all) page += price_row(charge);
  page += "\n`ibpb_entry` also costs one IBPB for each entry, and `ibpb_always` one for 0.7 of the context switches.\n";
  return page;
}

// The mechanisms that each flaw's line can name, as the kernel words it.
std::string mechanisms_against(model::Flaw flaw) {
  using enum model::Flaw;
  const auto* const clears = "Clear CPU buffers";
  const std::map<model::Flaw, std::vector<const char*>> wordings{
      {meltdown, {"PTI"}},
      {spectre_v2, {"Retpolines", "IBRS", "Enhanced / Automatic IBRS"}},
      {spectre_v2_user, {"IBPB: always-on; STIBP: forced"}},
      {bhi, {"BHI: SW loop"}},
      {retbleed, {"IBRS", "Enhanced IBRS", "Stuffing", "untrained return thunk", "IBPB"}},
      {srso, {"Safe RET", "IBPB"}},
      {its, {"Aligned branch/return thunks", "Stuffing RSB"}},
      {mds, {clears}},
      {taa, {clears}},
      {mmio, {clears}},
      {rfds, {"Clear Register File"}},
      {tsa, {clears}},
      {ssb, {"Speculative Store Bypass disabled"}}};
  if (!wordings.contains(flaw)) return "None that runs on each call";
  std::set<model::Mechanism> mechanisms;
  for (const auto* words : wordings.at(flaw)) {
    auto found = model::parse_status(model::file_of(flaw), std::string{"Mitigation: "} + words).mechanisms;
    mechanisms.merge(found.active);
    mechanisms.merge(found.undecided);
  }
  return fmt::format("`{}`", fmt::join(base::names_in(mechanisms), "`, `"));
}

std::string boot_flags_page() {
  std::string page = R"(# Flaws, mechanisms and boot flags

<!-- Generated from model/forecast/boot_flags.cpp by `UPDATE_EXPECTED=1 build/unit_tests`. -->

These are the boot flags that [`forecast`](forecast.md) knows. A flag that needs nothing works on any kernel that reports its
flaw. You can give several attack vectors at once, as in `mitigations=auto,no_guest_host,no_guest_guest`, and several of
Retbleed's values, as in `retbleed=auto,nosmt`.

| Flaw | Mechanisms | Boot flag | What it does | Needs |
|---|---|---|---|---|
)";
  std::string_view last;
  for (const auto& flag : model::known_boot_flags()) {
    const auto name = flag.flaw ? base::name_of(*flag.flaw) : "Others";
    const bool is_first = std::exchange(last, name) != name;
    const auto option = flag.needed_option();
    const auto version = flag.since ? "Linux " + flag.since->text() : "";
    const auto title = flag.flaw && flag.flaw != model::Flaw::l1d_snooping
                           ? fmt::format("{}, in `{}`", name, model::file_of(*flag.flaw))
                           : std::string{name};
    page += fmt::format("| {} | {} | `{}` | {} | {}{} |\n", is_first ? title : "",
                        is_first && flag.flaw ? mechanisms_against(*flag.flaw) : "", flag.text, flag.does,
                        option ? fmt::format("`{}`", base::name_of(*option)) : version,
                        flag.is_untried() ? ", untried" : "");
  }
  return page;
}

}  // namespace

TEST_CASE("docs/metrics.md matches the table") { check_against("docs/metrics.md", metrics_page()); }

TEST_CASE("model/prices/README.md matches the tables") { check_against("model/prices/README.md", prices_page()); }

TEST_CASE("docs/boot-flags.md matches the table") { check_against("docs/boot-flags.md", boot_flags_page()); }
