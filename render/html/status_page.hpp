#pragma once

#include <mutex>
#include <string>

#include "model/snapshot.hpp"

namespace render {

// Safe to call from any thread.
class StatusPage {
 public:
  StatusPage(std::string host, std::string telemetry_path, std::string_view version)
      : host_{std::move(host)}, telemetry_path_{std::move(telemetry_path)}, version_{version} {}

  std::string render(const model::Snapshot& snapshot, base::Date now);

 private:
  [[nodiscard]] std::string head_html(base::Date now) const;
  // The charts cost far more than the rest, and change at most once a minute, so they are kept.
  std::string patch_html(const std::shared_ptr<const model::Report>& report);

  std::string host_;
  std::string telemetry_path_;
  std::string version_;
  std::mutex mutex_;
  std::weak_ptr<const model::Report> drawn_;
  std::string drawing_;
};

}  // namespace render
