// Says why some ys have no gradient for some xs, and what to do about it.
#pragma once

#include <string>

#include "diagnose/gradient_cuts.h"

namespace graphmill::diagnose {

// At most 14 lines, so that a caller can put some of its own around them. There must be a y and an x.
std::string why_no_gradient(const GradientQuestion& question);

}  // namespace graphmill::diagnose
