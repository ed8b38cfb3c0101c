#include "model/prices/floor.hpp"

#include <array>

// README.md in this folder gives the sources of these figures.

namespace model {
namespace {

struct Range {
  int first;
  int last;

  [[nodiscard]] constexpr bool holds(std::optional<int> number) const {
    return number && *number >= first && *number <= last;
  }
};

// From Jonathan Behrens' thesis (MIT, 2022).
constexpr Microarchitecture broadwell{"Broadwell", 49 + 40, 5573};
constexpr Microarchitecture skylake_client{"Skylake client", 42 + 42, 4537};
constexpr Microarchitecture cascade_lake{"Cascade Lake", 70 + 43, 340};
constexpr Microarchitecture ice_lake_client{"Ice Lake client", 21 + 29, 2455};
constexpr Microarchitecture ice_lake_server{"Ice Lake server", 45 + 32, 836};
constexpr Microarchitecture zen{"Zen", 63 + 53, 7370};
constexpr Microarchitecture zen2{"Zen 2", 53 + 46, 1088};
constexpr Microarchitecture zen3{"Zen 3", 83 + 55, 808};

struct Signature {
  std::string_view vendor;
  int family;
  Range models;
  Microarchitecture is;
  std::optional<Range> steppings = std::nullopt;
};

constexpr std::string_view intel = "GenuineIntel";
constexpr std::string_view amd = "AuthenticAMD";

constexpr auto signatures = std::to_array<Signature>({
    {intel, 6, {0x3d, 0x3d}, broadwell},
    {intel, 6, {0x47, 0x47}, broadwell},
    {intel, 6, {0x4f, 0x4f}, broadwell},
    {intel, 6, {0x56, 0x56}, broadwell},
    {intel, 6, {0x4e, 0x4e}, skylake_client},
    {intel, 6, {0x5e, 0x5e}, skylake_client},
    {intel, 6, {0x8e, 0x8e}, skylake_client},
    {intel, 6, {0x9e, 0x9e}, skylake_client},
    {intel, 6, {0xa5, 0xa6}, skylake_client},
    {intel, 6, {0x55, 0x55}, cascade_lake, Range{5, 7}},
    {intel, 6, {0x7d, 0x7e}, ice_lake_client},
    {intel, 6, {0x6a, 0x6c}, ice_lake_server},
    {amd, 0x17, {0x00, 0x2f}, zen},
    {amd, 0x17, {0x30, 0x4f}, zen2},
    {amd, 0x17, {0x60, 0xaf}, zen2},
    {amd, 0x19, {0x00, 0x0f}, zen3},
    {amd, 0x19, {0x20, 0x5f}, zen3},
});

// Linux's own code on the way: Georg Sauthoff's 78 ns at 4.1 GHz on an unmitigated Cascade Lake, less the instructions.
constexpr double kernel_cycles = 78 * 4.1 - cascade_lake.instruction_cycles;
// It depends on the kernel's version and build: from next to nothing to half as much again.
constexpr double most_kernel_cycles = 1.5 * kernel_cycles;

constexpr Estimate unlisted_cpu{.value = zen2.instruction_cycles + kernel_cycles,
                                .low = ice_lake_client.instruction_cycles,
                                .high = 2 * (zen3.instruction_cycles + kernel_cycles)};

constexpr Estimate ibpb_with_other_microcode{1, 0.7, 2};  // later microcode flushes more

const Microarchitecture* microarchitecture_of(const Processor& processor) {
  for (const auto& signature : signatures) {
    if (processor.vendor == signature.vendor && processor.family == signature.family &&
        signature.models.holds(processor.model) &&
        (!signature.steppings || signature.steppings->holds(processor.stepping))) {
      return &signature.is;
    }
  }
  return nullptr;
}

}  // namespace

std::vector<Microarchitecture> published_microarchitectures() {
  return {broadwell, skylake_client, cascade_lake, ice_lake_client, ice_lake_server, zen, zen2, zen3};
}

Floor syscall_floor_of(const Microarchitecture* known) {
  if (known == nullptr) return {unlisted_cpu, std::nullopt};
  const double instructions = known->instruction_cycles;
  return {{instructions + kernel_cycles, instructions, instructions + most_kernel_cycles}, known->name};
}

Estimate ibpb_cycles_of(const Microarchitecture* known) {
  if (known == nullptr) return {ice_lake_client.ibpb_cycles, cascade_lake.ibpb_cycles, zen.ibpb_cycles};
  return ibpb_with_other_microcode * known->ibpb_cycles;
}

std::optional<Floor> published_syscall_floor(const Processor& processor) {
  if (!processor.family) return std::nullopt;  // only x86 has families
  return syscall_floor_of(microarchitecture_of(processor));
}

Estimate published_ibpb_cycles(const Processor& processor) { return ibpb_cycles_of(microarchitecture_of(processor)); }

}  // namespace model
