#pragma once

#include <algorithm>
#include <cmath>

namespace model {

// A quantity that cannot be negative, with the interval that we believe holds it.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  static constexpr Estimate exactly(double value) { return {value, value, value}; }
};

constexpr Estimate operator*(const Estimate& estimate, double factor) {
  return {estimate.value * factor, estimate.low * factor, estimate.high * factor};
}

// The ends add up, which is right for errors that are fully correlated.
constexpr Estimate operator+(const Estimate& one, const Estimate& other) {
  return {one.value + other.value, one.low + other.low, one.high + other.high};
}

constexpr Estimate at_most(const Estimate& estimate, double limit) {
  return {std::min(estimate.value, limit), std::min(estimate.low, limit), std::min(estimate.high, limit)};
}

// The next two are for estimates that rest on different evidence, and so are unlikely both to be at their worst.

inline Estimate independent_sum(const Estimate& one, const Estimate& other) {
  const double value = one.value + other.value;
  return {value, std::max(value - std::hypot(one.value - one.low, other.value - other.low), one.low + other.low),
          value + std::hypot(one.high - one.value, other.high - other.value)};
}

inline Estimate independent_product(const Estimate& one, const Estimate& other) {
  const double value = one.value * other.value;
  if (value <= 0) return {0, 0, one.high * other.high};
  const auto spread = [&](double Estimate::*end) {
    return std::exp(std::hypot(std::log(one.*end / one.value), std::log(other.*end / other.value)));
  };
  return {value, value / spread(&Estimate::low), value * spread(&Estimate::high)};
}

}  // namespace model
