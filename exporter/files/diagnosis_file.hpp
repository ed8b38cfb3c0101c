#pragma once

#include <filesystem>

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

// Both throw base::ParseError.
DiagnosisFile parse_diagnosis(std::string_view text);
DiagnosisFile read_diagnosis(const std::filesystem::path& path);

}  // namespace exporter
