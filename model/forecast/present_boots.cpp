#include "model/forecast/present_boots.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "model/mitigations/clause.hpp"

namespace model {
namespace {

constexpr std::size_t most_present_boots = 2048;

// Clauses that the rules leave out or word otherwise, and that are compared by what they protect or not at all.
constexpr auto side_clauses = std::to_array<std::string_view>(
    {"smt ", "ibpb: ", "stibp", "ibrs_fw", "rsb filling", "pbrsb-eibrs", "__user pointer sanitization", "load fences"});

// A defence that the rules have no word for may rest on anything.
bool has_unknown_clause(const std::string& file, const Vulnerability& shown, const std::string& derived_line) {
  if (shown.state != State::mitigated && shown.state != State::partial) return false;
  const auto line = base::lowercase(shown.status);
  const auto derived = base::lowercase(derived_line);
  const auto clauses = base::split(std::string_view{line}.substr(line.find("mitigation") + 11), ",;");
  return std::ranges::any_of(clauses, [&](std::string_view clause) {
    const auto [subject, value] = base::cut(clause, ':');
    const auto begins_it = [&](std::string_view words) { return clause.starts_with(words); };
    return !base::contains(derived, clause) && value != "not affected" &&
           std::ranges::none_of(side_clauses, begins_it) && mechanisms_of(file, {subject, value}).active.empty();
  });
}

// Wording differs between kernels, so lines agree if they mean the same.
bool lines_agree(const std::string& file, const Vulnerability& shown, const std::string& derived_line, bool has_smt) {
  const auto derived = parse_status(file, derived_line);
  if (is_unread(shown) || shown.state != derived.state) return false;
  for (const auto mechanism : base::all_of<Mechanism>()) {
    const bool is_moot =
        shown.mechanisms.undecided.contains(mechanism) || (mechanism == Mechanism::stibp_always && !has_smt);
    if (!is_moot && shown.mechanisms.active.contains(mechanism) != derived.mechanisms.active.contains(mechanism))
      return false;
  }
  const auto protections = protections_in(file, derived, has_smt);
  for (const auto& [opening, protection] : protections_in(file, shown, has_smt)) {
    if (protections.contains(opening) && protections.at(opening) != protection) return false;
  }
  return !has_unknown_clause(file, shown, derived_line);
}

// Tries both values of the facts that each boot stopped at, until it has given that many lines or has ended.
std::vector<Booted> followed_to_line(std::size_t count, std::vector<Booted> boots, const BootHost& host) {
  std::vector<Booted> followed;
  while (!boots.empty()) {
    auto booted = std::move(boots.back());
    boots.pop_back();
    if (!booted.stopped_at || booted.lines.size() >= count) {
      followed.push_back(std::move(booted));
    } else {
      for (const bool is_so : {false, true}) {
        booted.assumed[*booted.stopped_at] = is_so;
        boots.push_back(boot(host, host.boot_flags, booted.assumed));
      }
    }
    if (followed.size() > most_present_boots)
      throw base::Unavailable{"too few of this kernel's lines are what Linux's rules give"};
  }
  return followed;
}

// If no boot passes the test, this keeps them all and returns false.
template <typename Test>
bool keep_boots_that(std::vector<Booted>& boots, const Test& passes) {
  if (std::ranges::none_of(boots, passes)) return false;
  std::erase_if(boots, std::not_fn(passes));
  return true;
}

// SMT is taken to be off by hand only where no flag accounts for it.
bool accounts_for_smt(const Booted& booted, const BootHost& host) {
  const auto by_hand = booted.assumed.find(Hidden::smt_off_by_hand);
  if (by_hand != booted.assumed.end() && by_hand->second && !booted.flags_leave_smt) return false;
  return booted.smt == host.processor.smt.value_or(booted.smt);
}

// No flag can weaken what is not protected at all.
void add_files_without_rules(PresentBoots& present, const BootHost& host) {
  for (const auto& [file, flaw] : host.flaws) {
    const bool has_nothing_to_lose = flaw.state == State::not_affected || flaw.status == "Vulnerable" ||
                                     (flaw.state == State::unknown && !is_unread(flaw));
    if (!has_nothing_to_lose && std::ranges::count(base::table_of<Flaw>, file, &FlawRow::file) == 0)
      present.unexplained[file] = Unexplained::no_rule;
  }
}

// A value that has no rule may be doing anything to the flaws that its flag is for. So may AMD's defences on Intel.
void add_files_under_unknown_flags(PresentBoots& present, const BootHost& host) {
  for (const auto& flag : host.boot_flags) {
    const auto rows = rows_for(flag);
    const auto is_amds = [](const BootFlag* row) { return row->needs == Needs::amd || row->needs == Needs::amd_ibpb; };
    const auto alike = rows_named_as(flag);
    if (alike.empty() || (!rows.empty() && !(host.is_intel() && std::ranges::any_of(rows, is_amds)))) continue;
    for (const auto& flaw : base::table_of<Flaw>) {
      const bool is_under_it = alike[0]->flaw ? alike[0]->flaw == flaw.value : alike[0]->choice != Choice::as_it_is;
      if (is_under_it && host.flaws.contains(std::string{flaw.file}) && !host.rules_out(affected_by(flaw.value)))
        present.unexplained[std::string{flaw.file}] = Unexplained::flag_without_rule;
    }
  }
}

}  // namespace

PresentBoots present_boots_of(const BootHost& host) {
  PresentBoots present{{boot(host, host.boot_flags, {})}};
  auto& boots = present.boots;
  for (std::size_t index = 0;; ++index) {
    boots = followed_to_line(index + 1, std::move(boots), host);
    if (boots.front().lines.size() <= index) break;
    const auto file = file_of(boots.front().lines[index].first);
    const auto& shown = host.flaws.at(file);
    const auto agrees = [&](const Booted& one) { return lines_agree(file, shown, one.lines[index].second, one.smt); };
    if (!keep_boots_that(boots, agrees))
      present.unexplained[file] = is_unread(shown) ? Unexplained::unknown_words : Unexplained::other_rules;
  }
  keep_boots_that(boots, [&](const Booted& one) { return accounts_for_smt(one, host); });
  add_files_without_rules(present, host);
  add_files_under_unknown_flags(present, host);
  return present;
}

}  // namespace model
