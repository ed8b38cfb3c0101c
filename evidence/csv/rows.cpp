#include "evidence/csv/rows.hpp"

#include <csv.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/checked.hpp"

namespace evidence {
namespace {

constexpr std::size_t chunk_size = std::size_t{16} << 10U;
// A note may have a few lines. More are rows that a stray quote has swallowed.
constexpr std::size_t most_lines_in_a_row = 20;

base::ParseError unclosed_quote(std::size_t line) {
  return base::ParseError{fmt::format("line {}: a quote is not closed within 20 lines", line)};
}

// libcsv calls back from C, which an exception must not cross. So it only collects, and the rows are visited after.
class RowCollector {
 public:
  explicit RowCollector(char separator) {
    ::csv_init(&parser_, CSV_REPALL_NL);
    ::csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    ::csv_set_blk_size(&parser_, chunk_size);
  }
  RowCollector(const RowCollector&) = delete;
  RowCollector& operator=(const RowCollector&) = delete;
  ~RowCollector() { ::csv_free(&parser_); }

  // An empty chunk is the end of the file.
  void parse(std::string_view chunk) {
    if (overlong_line_) throw unclosed_quote(*overlong_line_);
    const auto line_before = line_ended_;
    has_seen_quote_ = has_seen_quote_ || base::contains(chunk, "\"");
    if (chunk.empty()) {
      ::csv_set_opts(&parser_, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
      if (::csv_fini(&parser_, add_cell, end_row, this) != 0 || overlong_line_)
        throw unclosed_quote(overlong_line_.value_or(line_ended_ + 1));
    } else if (::csv_parse(&parser_, chunk.data(), chunk.size(), add_cell, end_row, this) != chunk.size()) {
      throw base::ParseError{::csv_strerror(::csv_error(&parser_))};
    }
    unended_ = line_ended_ == line_before ? unended_ + chunk.size() : 0;
    if (unended_ > CsvFile::longest_row) {
      throw base::ParseError{
          fmt::format("line {} is longer than 1 MiB, or a quote in it is never closed", line_ended_ + 1)};
    }
  }

  // Hands over the rows that have ended, and keeps the start of the next.
  bool visit_rows(const std::function<bool(const CsvRow&)>& visit) {
    std::size_t cell = 0;
    std::size_t start = 0;
    for (const auto& [line, cell_count] : rows_) {
      row_.line = line;
      row_.cells.resize(cell_count);
      for (auto& view : row_.cells) {
        view = {text_.data() + start, cell_sizes_[cell++]};
        start += view.size();
      }
      if (!visit(row_)) return false;
    }
    rows_.clear();
    text_.erase(0, start);
    cell_sizes_.erase(cell_sizes_.begin(), cell_sizes_.begin() + static_cast<std::ptrdiff_t>(cell));
    return true;
  }

 private:
  static void add_cell(void* text, std::size_t size, void* collector) noexcept {
    auto& self = *static_cast<RowCollector*>(collector);
    const std::string_view cell{static_cast<const char*>(text), size};
    if (self.has_seen_quote_) self.lines_in_cells_ += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    if (self.lines_in_cells_ > most_lines_in_a_row && !self.overlong_line_) self.overlong_line_ = self.line_ended_ + 1;
    const auto trimmed = base::trim(cell);
    self.text_ += trimmed;
    self.cell_sizes_.push_back(trimmed.size());
    ++self.cells_in_row_;
  }

  static void end_row(int ending, void* collector) noexcept {
    auto& self = *static_cast<RowCollector*>(collector);
    const auto cells = std::exchange(self.cells_in_row_, 0);
    const bool ends_crlf = std::exchange(self.last_ending_, ending) == '\r' && ending == '\n' && cells == 0;
    if (ends_crlf) return;
    if (cells > 0 && !self.overlong_line_) self.rows_.emplace_back(self.line_ended_ + 1, cells);
    self.line_ended_ += 1 + std::exchange(self.lines_in_cells_, 0);
  }

  csv_parser parser_{};
  std::string text_;  // of the cells, one after another
  std::vector<std::size_t> cell_sizes_;
  std::vector<std::pair<std::size_t, std::size_t>> rows_;  // the line, and the number of cells
  CsvRow row_;
  std::size_t cells_in_row_ = 0;
  std::size_t line_ended_ = 0;
  std::size_t lines_in_cells_ = 0;
  std::size_t unended_ = 0;
  std::optional<std::size_t> overlong_line_;
  int last_ending_ = 0;
  bool has_seen_quote_ = false;
};

void require_within_limit(std::uintmax_t size) {
  if (size > CsvFile::largest) throw base::ParseError{"it is larger than 4 GiB"};
}

}  // namespace

CsvFile::CsvFile(const std::filesystem::path& path)
    : file_{path == "-" ? ::fdopen(::dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"), std::fclose} {
  struct stat status {};
  os::checked(file_ ? ::fstat(::fileno(file_.get()), &status) : -1, "cannot read it");
  require_within_limit(static_cast<std::uintmax_t>(status.st_size));
  if (!S_ISREG(status.st_mode)) {
    replace_with([&] {
      std::string chunk(chunk_size, '\0');
      chunk.resize(std::fread(chunk.data(), 1, chunk.size(), file_.get()));
      os::checked(std::ferror(file_.get()) == 0 ? 0 : -1, "cannot read it");
      return chunk;
    });
  }
  if (const auto start = first_bytes(); start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    convert_from_utf16();
}

void CsvFile::replace_with(const std::function<std::string()>& next_chunk) {
  constexpr auto failure = "cannot make a temporary copy of it";
  decltype(file_) copy{std::tmpfile(), std::fclose};
  os::checked(copy ? 0 : -1, failure);
  std::uintmax_t size = 0;
  for (auto chunk = next_chunk(); !chunk.empty(); chunk = next_chunk()) {
    require_within_limit(size += chunk.size());
    std::fwrite(chunk.data(), 1, chunk.size(), copy.get());
    os::checked(std::fflush(copy.get()) == 0 && std::ferror(copy.get()) == 0 ? 0 : -1, failure);
  }
  file_ = std::move(copy);
}

void CsvFile::convert_from_utf16() {
  const std::unique_ptr<void, int (*)(iconv_t)> converter{::iconv_open("UTF-8", "UTF-16"), ::iconv_close};
  std::size_t offset = 0;
  replace_with([&] {
    auto chunk = chunk_at(offset);
    std::string converted(2 * chunk.size(), '\0');
    auto [from, to] = std::pair{chunk.data(), converted.data()};
    auto [left, room] = std::pair{chunk.size(), converted.size()};
    ::iconv(converter.get(), &from, &left, &to, &room);  // what it leaves starts the next chunk
    if (left > 0 && left == chunk.size()) throw base::ParseError{"its UTF-16 is damaged; save it as CSV in UTF-8"};
    offset += chunk.size() - left;
    return converted.substr(0, converted.size() - room);
  });
}

std::string CsvFile::chunk_at(std::size_t offset) const {
  std::string chunk(chunk_size, '\0');
  const auto size = ::pread(::fileno(file_.get()), chunk.data(), chunk.size(), static_cast<off_t>(offset));
  chunk.resize(static_cast<std::size_t>(os::checked(size, "cannot read it")));
  return chunk;
}

void CsvFile::each_row(char separator, const std::function<bool(const CsvRow&)>& visit) const {
  auto offset = first_bytes().starts_with(base::byte_order_mark) ? base::byte_order_mark.size() : 0;
  for (RowCollector collector{separator};;) {
    const auto chunk = chunk_at(offset);
    collector.parse(chunk);
    if (!collector.visit_rows(visit) || chunk.empty()) return;
    offset += chunk.size();
  }
}

}  // namespace evidence
