#pragma once

#include <memory>

#include "evidence/csv/options.hpp"
#include "evidence/source.hpp"

namespace evidence {

// The files of --csv. Errors name the file, and a bad row's line.
std::unique_ptr<Source> csv_source(CsvOptions options, const Question& question);

}  // namespace evidence
