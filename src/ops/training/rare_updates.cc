// The formulas of the less common optimizers, which stored training graphs may hold.
#include "ops/training/update_rule.h"

namespace graphmill::ops {
namespace {

Value sign(Value x) { return map(Opcode::kSign, x); }
Value shrunk(Value x, Value amount) { return sign(x) * maximum(abs(x) - amount, 0); }

// A step, and then the proximal map of the L1 and L2 penalties (Duchi and Singer, 2009).
void proximal_step(UpdateValues& values, Value grad, Value rate) {
  Value& var = values.at("var");
  var = shrunk(var - grad * rate, rate * maximum(values.at("l1"), 0)) / (1 + values.at("l2") * rate);
}

void proximal_gradient_descent(UpdateValues& values, const Attrs& /*attrs*/) {
  proximal_step(values, values.at(values.contains("delta") ? "delta" : "grad"), values.at("alpha"));
}

void proximal_adagrad(UpdateValues& values, const Attrs& /*attrs*/) {
  const Value grad = values.at("grad");
  Value& squares = values.at("accum");

  squares = squares + grad * grad;
  proximal_step(values, grad, values.at("lr") * rsqrt(squares));
}

void adagrad_dual_averaging(UpdateValues& values, const Attrs& /*attrs*/) {
  const Value grad = values.at("grad");
  const Value rate = values.at("lr");
  const Value steps = cast(values.at("global_step"), grad.dtype());
  Value& total = values.at("gradient_accumulator");
  Value& squares = values.at("gradient_squared_accumulator");

  total = total + grad;
  squares = squares + grad * grad;
  values.at("var") =
      -rate * shrunk(total, maximum(values.at("l1"), 0) * steps) / (values.at("l2") * steps * rate + sqrt(squares));
}

Value updated_average(UpdateValues& values, const char* decay) {
  Value& average = values.at("m");
  return average = average + (values.at("grad") - average) * (1 - values.at(decay));
}

void ada_max(UpdateValues& values, const Attrs& /*attrs*/) {
  const Value average = updated_average(values, "beta1");
  Value& peak = values.at("v");
  Value& var = values.at("var");

  peak = maximum(values.at("beta2") * peak, abs(values.at("grad")));
  var = var - values.at("lr") / (1 - values.at("beta1_power")) * (average / (peak + values.at("epsilon")));
}

void amsgrad(UpdateValues& values, const Attrs& /*attrs*/) {
  const Value grad = values.at("grad");
  const Value average = updated_average(values, "beta1");
  const Value unbiased_rate = values.at("lr") * sqrt(1 - values.at("beta2_power")) / (1 - values.at("beta1_power"));
  Value& mean_square = values.at("v");
  Value& peak = values.at("vhat");
  Value& var = values.at("var");

  mean_square = mean_square + (grad * grad - mean_square) * (1 - values.at("beta2"));
  peak = maximum(peak, mean_square);
  var = var - average * unbiased_rate / (sqrt(peak) + values.at("epsilon"));
}

// AddSign and PowerSign (Bello et al., 2017) step further where the gradient agrees with its average.
void signed_step(UpdateValues& values, const Attrs& /*attrs*/) {
  const Value grad = values.at("grad");
  const Value agreement = values.at("sign_decay") * sign(grad) * sign(updated_average(values, "beta"));
  const Value factor =
      values.contains("alpha") ? values.at("alpha") + agreement : exp(values.at("logbase") * agreement);
  Value& var = values.at("var");

  var = var - values.at("lr") * factor * grad;
}

// Unlike in Momentum, the velocity holds the learning rate.
void keras_momentum(UpdateValues& values, const Attrs& attrs) {
  const Value step = values.at("grad") * values.at("lr");
  const Value retained = values.at("momentum");
  Value& var = values.at("var");
  Value& velocity = values.at("accum");

  velocity = velocity * retained - step;
  var = var + (attrs["use_nesterov"].as_bool() ? velocity * retained - step : velocity);
}

void add_ops(OpRegistry& ops) {
  const std::vector<UpdateRule> rules = {
      {
          .name = "ProximalGradientDescent",
          .scalars_before_gradient = {"alpha", "l1", "l2"},
          .gradient = "delta",
          .formula = proximal_gradient_descent,
      },
      {
          .name = "ProximalAdagrad",
          .slots = {"accum"},
          .scalars_before_gradient = {"lr", "l1", "l2"},
          .formula = proximal_adagrad,
      },
      {
          .name = "AdagradDA",
          .slots = {"gradient_accumulator", "gradient_squared_accumulator"},
          .scalars_after_gradient = {"lr", "l1", "l2", "global_step"},
          .formula = adagrad_dual_averaging,
      },
      {
          .name = "AdaMax",
          .slots = {"m", "v"},
          .scalars_before_gradient = {"beta1_power", "lr", "beta1", "beta2", "epsilon"},
          .has_sparse_form = false,
          .formula = ada_max,
      },
      {
          .name = "AdamWithAmsgrad",
          .slots = {"m", "v", "vhat"},
          .scalars_before_gradient = {"beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon"},
          .has_sparse_form = false,
          .has_reference_form = false,
          .formula = amsgrad,
      },
      {
          .name = "AddSign",
          .slots = {"m"},
          .scalars_before_gradient = {"lr", "alpha", "sign_decay", "beta"},
          .has_sparse_form = false,
          .formula = signed_step,
      },
      {
          .name = "PowerSign",
          .slots = {"m"},
          .scalars_before_gradient = {"lr", "logbase", "sign_decay", "beta"},
          .has_sparse_form = false,
          .formula = signed_step,
      },
      {
          .name = "KerasMomentum",
          .slots = {"accum"},
          .scalars_before_gradient = {"lr"},
          .scalars_after_gradient = {"momentum"},
          .attributes = "use_nesterov: bool = false",
          .has_reference_form = false,
          .formula = keras_momentum,
      },
  };
  for (const UpdateRule& rule : rules) {
    add_update_ops(ops, rule);
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
