#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace evidence {

struct CsvRow {
  std::size_t line = 0;                 // where it starts, from 1
  std::vector<std::string_view> cells;  // they last as long as the visit
};

// A file of separated values that can be read more than once, without being held in memory.
class CsvFile {
 public:
  static constexpr std::uintmax_t largest = std::uintmax_t{4} << 30U;
  static constexpr std::size_t longest_row = std::size_t{1} << 20U;

  // "-" is standard input. What cannot be read twice, such as a pipe, is first copied to a temporary file.
  // So is UTF-16, which Grafana writes for Excel.
  explicit CsvFile(const std::filesystem::path& path);

  [[nodiscard]] std::string first_bytes() const { return chunk_at(0); }

  // Visits each row that has a cell, until `visit` returns false. Throws base::ParseError past a limit.
  void each_row(char separator, const std::function<bool(const CsvRow&)>& visit) const;

 private:
  [[nodiscard]] std::string chunk_at(std::size_t offset) const;
  void replace_with(const std::function<std::string()>& next_chunk);
  void convert_from_utf16();

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace evidence
