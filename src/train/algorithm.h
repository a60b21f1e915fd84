// What each optimizer keeps, under TensorFlow's names, and which ops update it.
#pragma once

#include <string>
#include <vector>

#include "graph/attr.h"

namespace graphmill::train {

// A variable that an optimizer keeps for each trained variable, of the same dtype and shape.
struct Slot {
  std::string name;
  std::string argument;  // The update op's input that takes it.
  double initial_value = 0;
};

// A scalar variable that starts at a hyperparameter and is multiplied by it after each step.
struct Power {
  std::string name;
  std::string base;
};

enum class SparseUpdate {
  kScatter,       // Linear in the gradient, so that repeated rows need no summing.
  kDistinctRows,  // A SparseApply op, once repeated rows are summed.
  kAdam,          // Every row moves, with a gradient or without.
};

struct Algorithm {
  std::string name;
  std::string op;  // What follows "Apply" in the update op's type.
  Attrs attrs;
  std::vector<Slot> slots;  // In order of creation, which decides their variables' names.
  std::vector<Power> powers;
  SparseUpdate sparse_update = SparseUpdate::kDistinctRows;
};

// Each takes the hyperparameter `lr`, and those in its comment.
Algorithm gradient_descent();
Algorithm momentum(bool use_nesterov);  // momentum
Algorithm adam();                       // beta1, beta2, epsilon
Algorithm adagrad(double initial_accumulator);
Algorithm adadelta();                                          // rho, epsilon
Algorithm rms_prop(bool is_centered);                          // rho, momentum, epsilon
Algorithm ftrl(double initial_accumulator, bool shrinks);      // l1, l2, lr_power, and l2_shrinkage if it shrinks
Algorithm proximal_gradient_descent();                         // l1, l2
Algorithm proximal_adagrad(double initial_accumulator);        // l1, l2
Algorithm adagrad_dual_averaging(double initial_accumulator);  // l1, l2, global_step

}  // namespace graphmill::train
