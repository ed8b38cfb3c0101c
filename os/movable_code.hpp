#pragma once

#include <cstdint>
#include <random>
#include <span>

namespace os {

// A second mapping of some of this program's own code, which can move to other addresses. It comes from the program's
// file, so no memory is ever both written and run. The code must refer to nothing outside itself.
class MovableCode {
 public:
  // Make it while the process can still open files.
  MovableCode(std::uintptr_t first, std::uintptr_t end);
  MovableCode(const MovableCode&) = delete;
  MovableCode& operator=(const MovableCode&) = delete;
  ~MovableCode();

  // To a random address that is free. Where the kernel refuses, the code stays where it is.
  void move();

  // Where an address of the original now lies.
  [[nodiscard]] std::uintptr_t place_of(std::uintptr_t original) const;

 private:
  std::uintptr_t original_;
  std::span<char> pages_;
  std::mt19937_64 random_{std::random_device{}()};
};

}  // namespace os
