#pragma once

#include <cmath>
#include <limits>
#include <optional>

#include "model/names.hpp"

namespace model {

// One mean for each value of an enum, where it is known.
template <typename Key>
class Means {
 public:
  Means() { values_.fill(unknown); }

  [[nodiscard]] std::optional<double> operator[](Key key) const {
    const double value = values_.at(static_cast<std::size_t>(key));
    return std::isnan(value) ? std::nullopt : std::optional{value};
  }

  // What is negative or absurdly large is no measurement, and is left unknown. What is too small to measure is zero.
  // So no ratio or square of two means can overflow.
  void set(Key key, std::optional<double> value) {
    auto& kept = values_.at(static_cast<std::size_t>(key));
    kept = value >= 0 && value <= largest ? *value : unknown;
    if (kept < smallest) kept = 0;
  }

 private:
  static constexpr double smallest = 1e-20;
  static constexpr double largest = 1e20;
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  std::array<double, names_of(Key{}).size()> values_{};  // half the size of optionals, and a history has many
};

// Makes weighted means of means.
template <typename Key>
class MeanSums {
 public:
  void add(const Means<Key>& means, double weight) {
    for (std::size_t index = 0; index < sums_.size(); ++index) {
      if (const auto value = means[static_cast<Key>(index)]) {
        sums_.at(index) += *value * weight;
        weights_.at(index) += weight;
      }
    }
  }

  void put_in(Means<Key>& means) const {
    for (std::size_t index = 0; index < sums_.size(); ++index) {
      if (weights_.at(index) > 0) means.set(static_cast<Key>(index), sums_.at(index) / weights_.at(index));
    }
  }

 private:
  std::array<double, names_of(Key{}).size()> sums_{};
  std::array<double, names_of(Key{}).size()> weights_{};
};

}  // namespace model
