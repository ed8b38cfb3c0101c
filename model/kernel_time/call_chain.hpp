#pragma once

#include <span>
#include <string_view>

#include "model/kernel_time/areas.hpp"

namespace model {

// The ways into the kernel, other than a system call's own name. They are stored, so their spelling must not change.
namespace entry_name {
inline constexpr std::string_view boundary = "syscall_boundary";  // what all system calls share
inline constexpr std::string_view page_fault = "page_fault";
inline constexpr std::string_view exception = "exception";
inline constexpr std::string_view interrupt = "interrupt";
inline constexpr std::string_view kernel_thread = "kernel_thread";
inline constexpr std::string_view unknown = "unknown";
inline constexpr std::string_view other = "other";
}  // namespace entry_name

// What a function's name says about a call chain that it is in. It keeps a view of that name.
struct Frame {
  explicit Frame(std::string_view name);

  std::string_view function;
  Area area;
  bool is_shared;          // see is_shared_routine
  bool resumes_work;       // A hook that calls it hands the call's own work on.
  bool dispatches_calls;   // It chooses the system call.
  std::string_view call;   // the system call that it begins
  std::string_view entry;  // any other way in that it is
};

struct Attribution {
  std::string_view entry;
  std::string_view function;
};

// The chain starts where the sample was taken, goes on with the callers, and must not be empty.
Attribution attribute(std::span<const Frame* const> chain);

}  // namespace model
