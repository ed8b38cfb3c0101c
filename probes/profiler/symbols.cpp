#include "probes/profiler/symbols.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"
#include "model/kernel_time/areas.hpp"

namespace probes {
namespace {

constexpr std::size_t most_symbols = 1'000'000;
constexpr std::size_t longest_symbol = 100;
// The list gives no sizes. Where the next symbol is far off or of another module, the function is taken to be short.
constexpr std::uint64_t longest_function = 1U << 16U;
constexpr std::uint64_t usual_function = 1U << 12U;

// Not the padding before one, which has a symbol too, nor a mark for the start of a section.
bool is_function(char type, std::string_view name) {
  const std::array marks{"__pfx_", "__cfi_", "_stext", "_text", "$"};
  return base::contains("tTwW", {&type, 1}) && !name.empty() && !name.ends_with("_text_start") &&
         !name.ends_with("_text_end") && std::ranges::none_of(marks, [&](auto mark) { return name.starts_with(mark); });
}

// A BPF program's tag changes with its code, as a compiler's suffix does with the build.
std::string lasting_name(std::string_view symbol) {
  constexpr std::string_view program = "bpf_prog_";
  constexpr std::size_t tag_length = 16;
  if (symbol.starts_with(program) && symbol.size() >= program.size() + tag_length &&
      symbol.substr(program.size(), tag_length).find_first_not_of("0123456789abcdef") == std::string_view::npos) {
    const auto own = symbol.substr(std::min(program.size() + tag_length + 1, symbol.size()));
    return std::string{program}.append(own.empty() ? "unnamed" : own);
  }
  return std::string{symbol.substr(0, symbol.find('.', 1))};
}

}  // namespace

KernelSymbols::KernelSymbols(std::string_view text) {
  for (const auto line : base::lines(text)) add_line(line);
  finish();
}

KernelSymbols KernelSymbols::read(int file) {
  KernelSymbols symbols;
  std::array<char, 1U << 14U> piece{};
  std::string unread;
  for (off_t offset = 0;;) {
    const auto size = ::pread(file, piece.data(), piece.size(), offset);
    if (size <= 0) break;
    offset += size;
    unread.append(piece.data(), static_cast<std::size_t>(size));
    const auto end = unread.rfind('\n') + 1;
    for (const auto line : base::lines(std::string_view{unread}.substr(0, end))) symbols.add_line(line);
    unread.erase(0, unread.size() > end + piece.size() ? std::string::npos : end);
  }
  symbols.finish();
  return symbols;
}

void KernelSymbols::add_line(std::string_view line) {
  constexpr int hexadecimal = 16;
  const auto [digits, rest] = base::cut(line, ' ');
  const auto [symbol, module] = base::cut(base::cut(rest, ' ').second, '\t');
  std::uint64_t address = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), address, hexadecimal);
  if (address == 0 || rest.empty() || !is_function(rest.front(), symbol) || rows_.size() >= most_symbols) return;
  rows_.push_back({static_cast<std::uint32_t>(address >> 32U), static_cast<std::uint32_t>(address),
                   static_cast<std::uint32_t>(names_.size())});
  auto name = lasting_name(symbol);
  if (!module.empty() && module != "[bpf]") name.append(" ").append(module);
  names_.append(name, 0, longest_symbol).push_back('\0');
}

void KernelSymbols::finish() {
  // The kernel lists a function's best name first, and a search finds the last.
  std::ranges::sort(rows_, [](const Row& one, const Row& other) {
    return one.address() != other.address() ? one.address() < other.address() : one.name > other.name;
  });
  rows_.shrink_to_fit();
  names_.shrink_to_fit();
}

KernelSymbols::Symbol KernelSymbols::operator[](std::size_t index) const {
  return {rows_[index].address(), &names_[rows_[index].name]};
}

std::optional<KernelSymbols::Symbol> KernelSymbols::function_at(std::uint64_t address) const {
  const auto next =
      static_cast<std::size_t>(std::ranges::upper_bound(rows_, address, {}, &Row::address) - rows_.begin());
  if (next == 0) return std::nullopt;
  const auto found = (*this)[next - 1];
  if (address - found.address < usual_function) return found;
  const bool reaches_next = next < size() && (*this)[next].address - found.address < longest_function &&
                            model::FunctionName{(*this)[next].name}.module == model::FunctionName{found.name}.module;
  return reaches_next ? std::optional{found} : std::nullopt;
}

}  // namespace probes
