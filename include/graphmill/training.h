// Gradients and optimizers.
#pragma once

#include "graphmill/graph.h"

namespace graphmill::v1 {

// The gradient of the sum of `y` for each of `xs`: zeros where `y` does not depend on it.
std::vector<Value> gradients(const Value& y, const std::vector<Value>& xs, Line line = Line::current());

// The rules, the defaults and the names of the optimizers' own variables are those of tf.train.
class Optimizer {
 public:
  static Optimizer gradient_descent(double learning_rate);
  static Optimizer momentum(double learning_rate, double momentum, bool use_nesterov = false);
  static Optimizer adam(double learning_rate = 0.001, double beta1 = 0.9, double beta2 = 0.999, double epsilon = 1e-8);
  static Optimizer adagrad(double learning_rate, double initial_accumulator = 0.1);
  static Optimizer adadelta(double learning_rate = 0.001, double rho = 0.95, double epsilon = 1e-8);
  static Optimizer rms_prop(double learning_rate, double decay = 0.9, double momentum = 0, double epsilon = 1e-10);

  // Returns an operation that takes one step. It trains the given variables, or else all that Graph::variable has
  // made, as far as the loss depends on them. Initialise the Session afterwards, since this may add variables.
  Operation minimize(const Value& loss, const std::vector<Value>& variables = {}, Line line = Line::current()) const;

 private:
  Optimizer() = default;

  friend struct Access;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace graphmill::v1
