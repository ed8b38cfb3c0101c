#pragma once

namespace model {

// How many standard errors make half of a 95% interval.
double student_t(double degrees_of_freedom);

}  // namespace model
