#pragma once

#include <unistd.h>

#include <utility>

namespace os {

// Closes a file descriptor at the end of its scope. A negative one, from a call that failed, is left alone.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  void release() { number_ = -1; }  // to a new owner

 private:
  int number_;
};

}  // namespace os
