#include "render/words/terms.hpp"

#include <map>

#include "base/text.hpp"

namespace render {
namespace {

template <typename Term>
using Meanings = std::map<Term, std::string_view>;

template <typename Term>
std::string_view meaning_in(const Meanings<Term>& meanings, const Term& term) {
  const auto found = meanings.find(term);
  return found == meanings.end() ? std::string_view{} : found->second;
}

}  // namespace

std::string flaw_name_of_file(const std::string& file) {
  const auto* const flaw = std::ranges::find(base::table_of<model::Flaw>, file, &model::FlawRow::file);
  return flaw == base::table_of<model::Flaw>.end() ? file : std::string{flaw->name};
}

std::string flaw_names_of_files(std::vector<std::string> files) {
  std::ranges::transform(files, files.begin(), flaw_name_of_file);
  return base::listed(files);
}

std::string_view mechanism_meaning(std::string_view mechanism) {
  using enum model::Mechanism;
  static const Meanings<model::Mechanism> meanings{
      {pti, "switches page tables on entering and leaving the kernel"},
      {verw, "clears the CPU's buffers on leaving the kernel"},
      {ibrs, "restricts branch prediction on entering the kernel"},
      {eibrs, "has the CPU itself restrict branch prediction"},
      {retpoline, "makes the kernel's indirect calls take a safe detour"},
      {return_thunk, "makes the kernel's functions return by a safe detour"},
      {call_depth_tracking, "refills the CPU's return stack when it runs low"},
      {bhi_loop, "clears the branch history on entering the kernel"},
      {ibpb_entry, "empties the branch predictor on entering the kernel"},
      {ibpb_always, "empties the branch predictor between processes"},
      {stibp_always, "keeps the predictions of a core's two threads apart"},
      {ssbd_always, "stops all code from reading ahead of its own writes"}};
  const auto known = base::named<model::Mechanism>(mechanism);
  return known ? meaning_in(meanings, *known) : std::string_view{};
}

std::string_view part_meaning(model::CostPart part) {
  using enum model::CostPart;
  static const Meanings<model::CostPart> meanings{{entry_and_exit, "each system call, fault or interrupt"},
                                                  {tlb_refill, "looking memory addresses up again after a call"},
                                                  {context_switch, "each change from one process to another"},
                                                  {kernel_code, "all the work that the kernel does"}};
  return meaning_in(meanings, part);
}

std::string_view source_meaning(model::Source source) {
  using enum model::Source;
  static const Meanings<model::Source> meanings{{this_host, "timed on this host"},
                                                {published, "from other people's benchmarks"},
                                                {judged, "our own estimate, for want of a benchmark"}};
  return meaning_in(meanings, source);
}

std::string_view basis_meaning(model::Basis basis) {
  using enum model::Basis;
  static const Meanings<model::Basis> meanings{
      {modelled, "This is an estimate. Nobody has timed this host with the mitigations off."},
      {calibrated, "This rests on a reference file, which timed the same model of CPU with the mitigations off."},
      {measured, "This rests on timings of this host from when its mitigations were off."}};
  return meaning_in(meanings, basis);
}

std::string_view signal_meaning(model::Series series) {
  using enum model::Series;
  static const Meanings<model::Series> meanings{
      {system, "System time is CPU time in the kernel, where mitigations cost most."},
      {cpu, "All CPU time is system time and the programs' own time together."},
      {steal, "Steal is CPU time that the hypervisor gave to other guests."},
      {iops, "IOPS counts the disks' reads and writes in a second."}};
  return meaning_in(meanings, series);
}

std::string_view topic_title(model::Topic topic) {
  using enum model::Topic;
  static const Meanings<model::Topic> titles{{open_flaws, "Check the protection"},
                                             {unknown_flaws, "Ask about a flaw"},
                                             {boot_flags_may_expose, "Check the boot flags"},
                                             {pti_without_pcid, "Get PCID"},
                                             {legacy_ibrs, "Replace legacy IBRS"},
                                             {missing_microcode, "Update the microcode"},
                                             {smt_off, "SMT is off"},
                                             {smt_exposed, "Consider SMT's risk"},
                                             {syscall_heavy_service, "Make fewer calls"},
                                             {slow_clock_source, "Check the clock source"},
                                             {many_connections, "Pool connections"},
                                             {small_commits, "Batch small commits"},
                                             {tiny_reads, "Cache tiny reads"}};
  return titles.contains(topic) ? titles.at(topic) : base::name_of(topic);
}

}  // namespace render
