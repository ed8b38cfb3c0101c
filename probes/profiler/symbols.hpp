#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace probes {

// The kernel's functions, with those of its modules and BPF programs.
class KernelSymbols {
 public:
  struct Symbol {
    std::uint64_t address = 0;
    std::string_view name;  // without what the compiler appends, and with its module, as in "nft_do_chain [nf_tables]"
  };

  KernelSymbols() = default;
  // From the text of /proc/kallsyms. It finds nothing where the addresses are hidden.
  explicit KernelSymbols(std::string_view text);
  // From that file, a piece at a time. The kernel shows the addresses if whoever opened it might see them.
  static KernelSymbols read(int file);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] Symbol operator[](std::size_t index) const;  // in the order of their addresses
  [[nodiscard]] std::optional<Symbol> function_at(std::uint64_t address) const;

 private:
  // An address in one piece would pad each of some hundred thousand rows by a third.
  struct Row {
    std::uint32_t high = 0;
    std::uint32_t low = 0;
    std::uint32_t name = 0;

    [[nodiscard]] std::uint64_t address() const { return std::uint64_t{high} << 32U | low; }
  };

  void add_line(std::string_view line);
  void finish();

  std::vector<Row> rows_;
  std::string names_;  // each ends with a null character
};

}  // namespace probes
