#pragma once

#include "evidence/csv/header.hpp"

namespace evidence {

// Reads the forms that sysstat's sadf writes for databases, -d, -dh and -p, as one long table: each row is a host, a
// time, an item such as a CPU or a device, a name and a value.
class SadfRows {
 public:
  using Visit = std::function<bool(const CsvHeader&, const CsvRow&)>;

  // The separator, if this is the start of one of those forms.
  static std::optional<char> separator_in(std::string_view text);

  // Visits each value of one of the file's rows, until `visit` returns false. Throws base::ParseError.
  bool read(const CsvRow& row, const Visit& visit);

  // Its "tps" are the disks' transfers.
  static std::string_view usual_name(std::string_view name) { return name == "tps" ? "iops" : name; }

 private:
  // Columns that belong together. With -h, those of a CPU or a device come once for each.
  struct Group {
    std::string item;  // the name of the column before them that says which, if there is one
    std::vector<std::string> names;
    bool repeats = false;
    bool is_ambiguous = false;
  };

  void read_header(const CsvRow& row);
  bool read_groups(const CsvRow& row, const Visit& visit);
  bool visit_value(const CsvRow& row, std::string_view kind, std::string_view item, std::string_view name,
                   std::string_view value, const Visit& visit);

  std::vector<Group> groups_;
  CsvRow long_row_;
};

}  // namespace evidence
