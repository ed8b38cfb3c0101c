// Published pairs of real machines, with a mitigation on and off, that set none of the prices. docs/accuracy.md names
// their sources.
#include "model/prices/price_list.hpp"
#include "support/catch.hpp"

TEST_CASE("the price list's intervals hold nine in ten of the pairs that were kept out of it") {
  using namespace model::price;
  const std::vector<std::pair<model::Charge, std::vector<double>>> pairs{
      // The XDP project on Zen 4, pktgen on Zen 3, and fio on Zen 2.
      {safe_ret_code, {0.762, 0.396, 0.351, 0.698, 0.50, 0.35}},
      // Intel's kernel test robot on Ice Lake.
      {its_code, {0.018}},
      {bhi_call, {160}},
      // T-Systems, on Skylake guests, Broadwell with Linux 3.10, and Haswell.
      {pti_entry, {400, 430, 390, 450, 435}},
      {no_pcid_guest_entry, {1030, 1070, 1220}},
      {no_pcid_entry, {700}},
      {ibrs_entry, {2035}},
      // Thomas Gleixner's sockperf and hackbench, on Skylake.
      {stuffing_code, {0.143, 0.123, 0.092}},
      {ibrs_code, {0.238, 0.225, 0.175}}};
  std::vector<double> missed;
  std::size_t count = 0;
  for (const auto& [charge, figures] : pairs) {
    count += figures.size();
    for (const double figure : figures) {
      if (figure < charge.amount.low || figure > charge.amount.high) missed.push_back(figure);
    }
  }
  CHECK(count == 24);
  CHECK(missed == std::vector{0.762});  // a loop of nothing but calls
}
