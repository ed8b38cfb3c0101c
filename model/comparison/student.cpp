#include "model/comparison/student.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace model {

double student_t(double degrees_of_freedom) {
  constexpr double upper_end = 0.975;
  return boost::math::quantile(boost::math::students_t{degrees_of_freedom}, upper_end);
}

}  // namespace model
