#pragma once

#include <string>
#include <string_view>

#include "base/time.hpp"
#include "model/estimate.hpp"

// Figures as people read them, with no more digits than they deserve.

namespace render {

std::string duration_text(double seconds);                      // "412 ns", "1.25 ms"
std::string percent_text(double ratio);                         // "7.1%", "64%"
std::string count_text(double count);                           // "0.3", "1,481"
std::string rough_count_text(double count);                     // "1,500"
std::string text_with_range(const model::Estimate& ratio);      // "7.1% (5.0% to 10%)"
std::string change_text(double ratio);                          // "+7.1%", "-12%"
std::string more_or_less_text(double ratio);                    // "7.1% more", "12% less"
std::string cores_text(double cores);                           // "0.04", "12"
std::string span_text(base::Seconds span);                      // "45 seconds", "3.5 hours", "1 day"
std::string counted(std::size_t count, std::string_view noun);  // "1 host", "3 hosts"

// "It could be 5.0% to 10%", with each end written by one of the functions above.
std::string could_be(const model::Estimate& estimate, std::string (*text_of)(double));

}  // namespace render
