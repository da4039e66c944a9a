#pragma once

#include <cmath>

#include "model/scaler.hpp"
#include "support/image.hpp"

namespace kiln::test {

// Whether `to` is within `tolerance` codes of the model's scaling of `from`, alpha included. Y'CbCr
// is expected to stay reserved_codes clear of its ends.
inline testing::AssertionResult IsScaledFrom(const Image& to, const Image& from,
                                             kiln_rectangle crop, double tolerance,
                                             int reduction = 1, int reserved_codes = 0) {
  std::optional<model::Plane> alpha;
  if (from.has_alpha() && to.has_alpha()) {
    alpha = from.Get(3);
    for (double& value : alpha->values) value /= from.MaxCode(3);
  }
  model::Scaled expected =
      model::Scale(from.Codes(), alpha, from.coding(), to.coding(),
                   {crop, static_cast<int>(to.width), static_cast<int>(to.height),
                    from.field_order == KILN_PROGRESSIVE ? 1 : 2, reduction});
  for (model::Plane& plane : expected.codes) {
    for (double& code : plane.values)
      code = std::clamp<double>(code, reserved_codes, to.MaxCode(0) - reserved_codes);
  }
  testing::AssertionResult result = Matches(to, expected.codes, tolerance);
  const model::Plane actual = alpha ? to.Get(3) : model::Plane();
  for (size_t i = 0; result && i < actual.values.size(); ++i) {
    const double wanted = std::clamp(expected.alpha.values[i], 0.0, 1.0) * to.MaxCode(3);
    if (std::abs(actual.values[i] - wanted) > tolerance)
      result = testing::AssertionFailure()
               << "alpha " << i << " is " << actual.values[i] << ", not " << wanted;
  }
  return result << ", from " << Describe(from.format).name << " " << crop.width << "x"
                << crop.height << "+" << crop.x << "+" << crop.y << " to "
                << Describe(to.format).name;
}

}  // namespace kiln::test
