#pragma once

#include <unordered_map>

#include "evidence/csv/catalog.hpp"
#include "evidence/csv/census.hpp"

namespace evidence {

// One row of data, still as text.
struct CsvRecord {
  const CsvHeader* header = nullptr;
  const CsvRow* row = nullptr;
  std::string_view time;
  std::vector<std::pair<SeriesId, std::string_view>> values;  // at least one, and none that is empty
};

// Says which series each cell of a table belongs to, whether the table is wide or long.
// Everything throws base::ParseError.
class CsvRecords {
 public:
  CsvRecords(const std::filesystem::path& path, const CsvOptions& options, CsvCatalog& catalog);
  CsvRecords(const CsvRecords&) = delete;
  CsvRecords& operator=(const CsvRecords&) = delete;
  ~CsvRecords() = default;

  // Until `visit` returns false. What it throws gets the line's number.
  void each(const std::function<bool(const CsvRecord&)>& visit);

  // Takes the likeliest of these columns for a label from now on, if any could be one. The catalog must start anew.
  bool add_label(const CsvHeader& header, const std::vector<CsvHeader::Place>& places);
  void forget_series();

  [[nodiscard]] char separator() const { return table_.separator(); }
  [[nodiscard]] const std::set<TargetId>& targets() const { return targets_; }
  [[nodiscard]] const std::string& host_column() const { return host_column_; }
  // The columns of --csv.where and --group-by that it has.
  [[nodiscard]] const std::set<std::string>& named_columns() const { return named_columns_; }

 private:
  using Place = CsvHeader::Place;
  using Binding = std::vector<std::pair<Place, SeriesId>>;

  struct Layout {
    std::optional<CsvCensus::LongForm> long_form;
    std::vector<Place> labels;
    std::optional<Place> group;
    std::vector<Place> unread;
    std::vector<Place> keys;  // the columns whose cells decide the series: the host, the labels and the names
    std::map<Place, std::set<std::string, std::less<>>> filters;
    std::unordered_map<std::string, Binding> bindings;  // by those cells
  };

  CsvCensus& census();
  void apply_flags(Layout& layout, Place place, const std::string& name);
  Layout& layout_of(const CsvHeader& header);
  const Binding& binding_of(const CsvHeader& header, Layout& layout, const CsvRow& row);
  Binding bind(const CsvHeader& header, const Layout& layout, const CsvRow& row);
  void keep_traits(const CsvHeader& header, const Layout& layout, const CsvRow& row, TargetId target);
  TargetId target_in(const CsvHeader& header, const CsvRow& row);
  bool blame_host(const CsvHeader& header, const CsvRow& row, const std::string& cause);
  [[nodiscard]] std::pair<std::string_view, std::optional<CellMeaning>> name_in(const CsvHeader& header,
                                                                                const std::vector<Place>& places,
                                                                                const CsvRow& row) const;

  const CsvOptions& options_;
  CsvCatalog& catalog_;
  CsvTable table_;
  std::optional<CsvCensus> census_;
  std::set<std::string> added_labels_;
  std::set<std::string> named_columns_;
  std::map<const CsvHeader*, Layout> layouts_;
  std::set<TargetId> targets_;
  std::string host_column_;
  std::string key_;
  std::size_t bindings_ = 0;
};

}  // namespace evidence
