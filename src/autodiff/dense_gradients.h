// Gradients as an import needs them, for the SymbolicGradient nodes of a file.
#pragma once

#include "autodiff/gradients.h"

namespace graphmill::autodiff {

// A plain tensor for each of `xs`: zeros where there is no gradient.
inline Outputs dense_gradients(const Outputs& ys, const Outputs& seeds, const Outputs& xs) {
  Outputs dense;
  for (const Gradient& gradient :
       gradients(ys, xs, {.seeds = {seeds.begin(), seeds.end()}, .zeros_if_unconnected = true})) {
    dense.push_back(to_dense(gradient));
  }
  return dense;
}

}  // namespace graphmill::autodiff
