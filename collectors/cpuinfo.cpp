#include "collectors/cpuinfo.hpp"

#include <algorithm>

#include "collectors/fields.hpp"
#include "collectors/last_parse.hpp"
#include "os/kernel_file.hpp"

namespace collectors {
namespace {

// Enough for the first CPU. The whole file is over a megabyte on a large host, and slow for the kernel to write.
constexpr std::size_t first_cpu_size = 8192;

class Fields {
 public:
  explicit Fields(std::string_view cpuinfo) {
    for (const auto line : base::lines(cpuinfo)) {
      if (const auto [key, value] = base::cut(line, ':'); !value.empty()) values_.emplace(key, value);
    }
  }

  [[nodiscard]] std::optional<std::string> text(std::string_view key) const {
    const auto found = values_.find(key);
    if (found == values_.end()) return std::nullopt;
    return base::join(base::words(found->second), " ");
  }

  [[nodiscard]] std::optional<int> number(std::string_view key) const {
    return base::to_number<int>(text(key).value_or(""));
  }

 private:
  std::map<std::string_view, std::string_view> values_;
};

std::optional<std::string> model_name_in(const Fields& fields) {
  if (auto name = fields.text("model name")) return name;
  if (auto power = fields.text("cpu")) return power;
  const auto implementer = fields.text("CPU implementer");
  const auto part = fields.text("CPU part");
  if (implementer && part) return "Arm implementer " + *implementer + " part " + *part;
  const auto s390 = fields.text("processor 0").value_or("");
  if (const auto at = s390.find("machine = "); at != std::string::npos) return "IBM Z " + s390.substr(at);
  return std::nullopt;
}

std::set<std::string> features_among(std::string_view flags_and_bugs) {
  static const auto wanted = base::words(
      "ibrs ibrs_enhanced ibpb stibp ssbd md_clear flush_l1d rtm arch_capabilities bhi msbds_only its_native_only");
  std::set<std::string> features;
  for (const auto word : base::words(flags_and_bugs)) {
    if (std::ranges::count(wanted, word) > 0) features.emplace(word);
  }
  return features;
}

}  // namespace

model::Processor parse_cpuinfo(std::string_view cpuinfo) {
  const Fields fields{cpuinfo};
  model::Processor processor{.vendor = fields.text("vendor_id"),
                             .model_name = model_name_in(fields),
                             .microcode = fields.text("microcode"),
                             .family = fields.number("cpu family"),
                             .model = fields.number("model"),
                             .stepping = fields.number("stepping"),
                             .is_arm = fields.text("CPU implementer").has_value()};
  if (!fields.text("processor") && !processor.vendor && !processor.model_name) {
    throw base::ParseError{"cpuinfo describes no processor"};
  }
  if (const auto cores = fields.number("cpu cores"); cores > 0 && fields.number("siblings") >= cores)
    processor.threads_per_core = *fields.number("siblings") / static_cast<double>(*cores);
  if (const auto line = fields.text("flags")) {
    const auto flags = base::words(*line);
    const auto has = [&](std::string_view flag) { return std::ranges::find(flags, flag) != flags.end(); };
    processor.pcid = has("pcid");
    processor.invpcid = has("invpcid");
    processor.hypervisor = has("hypervisor");
    processor.pti_flag = has("pti");
    processor.features = features_among(*line + " " + fields.text("bugs").value_or(""));
  }
  return processor;
}

Collector cpuinfo(const Options& options) {
  const auto smt = options.sysfs / "devices/system/cpu/smt";
  return [file = os::KernelFile{options.procfs / "cpuinfo"}, smt_control = os::KernelFile{smt / "control"},
          smt_active = os::KernelFile{smt / "active"},
          parsed = LastParse<model::Processor>{}](model::Readings& readings) mutable {
    auto text = file.read_start(first_cpu_size);
    // A line of flags cut short would read as features that are missing.
    if (text.size() == first_cpu_size) text.erase(text.rfind('\n') + 1);
    auto& processor = readings.processor.emplace(parsed.of(std::move(text), parse_cpuinfo));
    if (const auto control = smt_control.read_optional()) processor.smt_control = base::trim(*control);
    if (const auto active = smt_active.read_optional())
      processor.smt = to_count(base::trim(*active), "smt/active") != 0;
  };
}

}  // namespace collectors
