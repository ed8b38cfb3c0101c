#pragma once

#include <string>
#include <string_view>

#include "collectors/collector.hpp"

namespace collectors {

model::KernelOptions parse_kernel_config(std::string_view config);

// A symbol proves that an option is on. None proves that it is off, as functions are renamed and inlined.
model::KernelOptions options_among_symbols(std::string_view kallsyms);

// The lines from which parse_kernel_config gives these options again.
std::string to_kernel_config(const model::KernelOptions& options);

// From the first of the kernel's configs that can be read, or else from its symbols.
model::KernelOptions read_kernel_options(const Options& options, const std::string& release);

}  // namespace collectors
