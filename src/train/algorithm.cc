#include "train/algorithm.h"

#include "base/error.h"

namespace graphmill::train {

Algorithm gradient_descent() {
  return {.name = "GradientDescent", .op = "GradientDescent", .sparse_update = SparseUpdate::kScatter};
}

Algorithm momentum(bool use_nesterov) {
  return {
      .name = "Momentum",
      .op = "Momentum",
      .attrs = {{"use_nesterov", use_nesterov}},
      .slots = {{.name = "momentum", .argument = "accum"}},
  };
}

Algorithm adam() {
  return {
      .name = "Adam",
      .op = "Adam",
      .slots = {{.name = "m", .argument = "m"}, {.name = "v", .argument = "v"}},
      .powers = {{.name = "beta1_power", .base = "beta1"}, {.name = "beta2_power", .base = "beta2"}},
      .sparse_update = SparseUpdate::kAdam,
  };
}

Algorithm adagrad(double initial_accumulator) {
  if (initial_accumulator <= 0) {
    fail(ErrorCode::kValueError, "initial_accumulator_value must be positive, but is ", initial_accumulator, ".");
  }
  return {
      .name = "Adagrad",
      .op = "Adagrad",
      .slots = {{.name = "accumulator", .argument = "accum", .initial_value = initial_accumulator}},
  };
}

Algorithm adadelta() {
  return {
      .name = "Adadelta",
      .op = "Adadelta",
      .slots = {{.name = "accum", .argument = "accum"}, {.name = "accum_update", .argument = "accum_update"}},
  };
}

Algorithm rms_prop(bool is_centered) {
  std::vector<Slot> slots = {{.name = "rms", .argument = "ms", .initial_value = 1}};
  if (is_centered) {
    slots.push_back({.name = "mg", .argument = "mg"});
  }
  slots.push_back({.name = "momentum", .argument = "mom"});
  return {.name = "RMSProp", .op = is_centered ? "CenteredRMSProp" : "RMSProp", .slots = slots};
}

Algorithm ftrl(double initial_accumulator, bool shrinks) {
  if (initial_accumulator < 0) {
    fail(ErrorCode::kValueError, "initial_accumulator_value must not be negative, but is ", initial_accumulator, ".");
  }
  return {
      .name = "Ftrl",
      .op = shrinks ? "FtrlV2" : "Ftrl",
      .slots = {{.name = "accum", .argument = "accum", .initial_value = initial_accumulator},
                {.name = "linear", .argument = "linear"}},
  };
}

Algorithm proximal_gradient_descent() { return {.name = "ProximalGradientDescent", .op = "ProximalGradientDescent"}; }

Algorithm proximal_adagrad(double initial_accumulator) {
  Algorithm algorithm = adagrad(initial_accumulator);
  algorithm.name = algorithm.op = "ProximalAdagrad";
  return algorithm;
}

Algorithm adagrad_dual_averaging(double initial_accumulator) {
  if (initial_accumulator <= 0) {
    fail(ErrorCode::kValueError, "initial_gradient_squared_accumulator_value must be positive, but is ",
         initial_accumulator, ".");
  }
  const std::string total = "gradient_accumulator";
  const std::string squares = "gradient_squared_accumulator";
  return {
      .name = "AdagradDA",
      .op = "AdagradDA",
      .slots = {{.name = total, .argument = total},
                {.name = squares, .argument = squares, .initial_value = initial_accumulator}},
  };
}

}  // namespace graphmill::train
