#include "model/rollout/fleet.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace model::gate {
namespace {

// A label tells a host's kind if its name is one of these, or ends in one, as node_kubernetes_io_instance_type does.
constexpr std::string_view kind_labels = "role job service app cpus cpu_model instance_type machine_type flavor";

bool tells_kind(std::string name) {
  std::ranges::replace(name, ' ', '_');
  return std::ranges::any_of(base::words(kind_labels), [name = base::lowercase(name)](std::string_view word) {
    return name == word || name.ends_with("_" + std::string{word});
  });
}

}  // namespace

std::optional<Date> FleetHost::patched_at() const { return patch ? std::optional{patch->span.from} : std::nullopt; }

Span FleetHost::span_of(std::size_t epoch) const {
  return {epochs[epoch].start, epoch + 1 < epochs.size() ? epochs[epoch + 1].start : Date::max()};
}

std::string FleetHost::kernel_in(std::size_t epoch) const {
  return epoch < unnamed_epochs ? "" : epochs[epoch].level[fact::kernel].value_or("");
}

HostLabels FleetHost::kind() const {
  auto telling = labels;
  std::erase_if(telling, [](const auto& label) { return !tells_kind(label.first); });
  return telling;
}

}  // namespace model::gate
