#pragma once

#include "formats/json_input.hpp"
#include "model/diagnosis.hpp"
#include "os/file_copies.hpp"

namespace exporter {

// What `diagnose` writes.
struct DiagnosisFile {
  std::string version;
  std::optional<std::string> commit;
  os::FileTexts kernel_files;
  model::Diagnosis diagnosis;
};

std::string to_diagnosis_file(const DiagnosisFile& file);

bool is_diagnosis(const formats::JsonInput& document);
// Throws base::ParseError.
DiagnosisFile diagnosis_in(const formats::JsonInput& document);

}  // namespace exporter
