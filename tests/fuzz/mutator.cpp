// Changing bytes rarely makes an extreme number in a text that still parses, so one change in three does just that.

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  constexpr std::array extremes{"0",
                                "-1",
                                "-0",
                                "0.5",
                                "2147483648",
                                "4294967295",
                                "99999999999",
                                "9223372036854775808",
                                "18446744073709551615",
                                "1e-320",
                                "1e-30",
                                "1e30",
                                "1e160",
                                "1.7e308",
                                "-1.7e308"};
  constexpr auto in_number = "0123456789.";
  std::minstd_rand random{seed};
  if (size == 0 || random() % 3 != 0) return LLVMFuzzerMutate(data, size, most);

  std::string text(data, data + size);
  const auto digit = text.find_first_of("0123456789", random() % size);
  if (digit == std::string::npos) return LLVMFuzzerMutate(data, size, most);
  const auto start = text.find_last_not_of(in_number, digit) + 1;
  text.replace(start, text.find_first_not_of(in_number, digit) - start, extremes.at(random() % extremes.size()));
  const auto kept = std::min(text.size(), most);
  std::copy_n(text.begin(), kept, data);
  return kept;
}
