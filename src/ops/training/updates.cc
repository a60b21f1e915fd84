// The optimizers' formulas. The compiler fuses each into one pass that updates the variables in place.
#include "ops/training/adam.h"
#include "ops/training/update_rule.h"

namespace graphmill::ops {
namespace {

void gradient_descent(UpdateValues& values, const Attrs& /*attrs*/) {
  Value& var = values.at("var");
  var = var - values.at("delta") * values.at("alpha");
}

void momentum(UpdateValues& values, const Attrs& attrs) {
  const Value grad = values.at("grad");
  const Value retained = values.at("momentum");
  Value& var = values.at("var");
  Value& velocity = values.at("accum");

  velocity = velocity * retained + grad;
  const Value direction = attrs["use_nesterov"].as_bool() ? velocity * retained + grad : velocity;
  var = var - direction * values.at("lr");
}

void adam(UpdateValues& values, const Attrs& attrs) { adam_step(values, attrs["use_nesterov"].as_bool()); }

void adagrad(UpdateValues& values, const Attrs& attrs) {
  const Value grad = values.at("grad");
  Value& var = values.at("var");
  Value& squares = values.at("accum");

  if (attrs["update_slots"].as_bool()) {
    squares = squares + grad * grad;
  }
  var = var - grad * values.at("lr") * rsqrt(squares);
}

Value moved_towards(Value average, Value sample, Value decay) { return average + (sample - average) * (1 - decay); }

void adadelta(UpdateValues& values, const Attrs& /*attrs*/) {
  const Value grad = values.at("grad");
  const Value rho = values.at("rho");
  const Value epsilon = values.at("epsilon");
  Value& var = values.at("var");
  Value& squared_grads = values.at("accum");
  Value& squared_steps = values.at("accum_update");

  squared_grads = moved_towards(squared_grads, grad * grad, rho);
  const Value step = sqrt(squared_steps + epsilon) * rsqrt(squared_grads + epsilon) * grad;
  squared_steps = moved_towards(squared_steps, step * step, rho);
  var = var - step * values.at("lr");
}

// With an `mg` slot it is centered: it divides by the gradient's deviation rather than by its root mean square.
void rms_prop(UpdateValues& values, const Attrs& /*attrs*/) {
  const Value grad = values.at("grad");
  const Value rho = values.at("rho");
  Value& var = values.at("var");
  Value& mean_square = values.at("ms");
  Value& velocity = values.at("mom");

  mean_square = moved_towards(mean_square, grad * grad, rho);
  Value spread = mean_square;
  if (values.contains("mg")) {
    Value& mean = values.at("mg");
    mean = moved_towards(mean, grad, rho);
    spread = mean_square - mean * mean;
  }
  velocity = velocity * values.at("momentum") + grad * values.at("lr") / sqrt(spread + values.at("epsilon"));
  var = var - velocity;
}

void require(Value holds, Value shown, const char* rule) {
  check(holds, shown,
        [rule](const Dims& /*position*/, const std::string& value) { return text(rule, ", but is ", value, "."); });
}

// FTRL-Proximal (McMahan et al., 2013). With an `l2_shrinkage` input, that penalty joins the gradient.
void ftrl(UpdateValues& values, const Attrs& /*attrs*/) {
  const Value grad = values.at("grad");
  const Value rate = values.at("lr");
  const Value rate_power = values.at("lr_power");
  const Value l1 = values.at("l1");
  const Value l2 = values.at("l2");
  Value& var = values.at("var");
  Value& squares = values.at("accum");
  Value& linear = values.at("linear");
  require(rate > 0, rate, "lr must be positive");
  require(rate_power <= 0, rate_power, "lr_power must not be positive");
  require(l1 >= 0, l1, "l1 must not be negative");
  require(l2 >= 0, l2, "l2 must not be negative");

  Value pull = grad;
  if (values.contains("l2_shrinkage")) {
    const Value shrinkage = values.at("l2_shrinkage");
    require(shrinkage >= 0, shrinkage, "l2_shrinkage must not be negative");
    pull = grad + 2 * shrinkage * var;
  }
  const Value old_scale = pow(squares, -rate_power);
  squares = squares + grad * grad;
  const Value scale = pow(squares, -rate_power);
  linear = linear + (pull - (scale - old_scale) / rate * var);
  var = select(abs(linear) > l1, (map(Opcode::kSign, linear) * l1 - linear) / (scale / rate + 2 * l2), 0);
}

void add_ops(OpRegistry& ops) {
  const std::vector<UpdateRule> rules = {
      {
          .name = "GradientDescent",
          .scalars_before_gradient = {"alpha"},
          .gradient = "delta",
          .has_sparse_form = false,
          .formula = gradient_descent,
      },
      {
          .name = "Momentum",
          .slots = {"accum"},
          .scalars_before_gradient = {"lr"},
          .scalars_after_gradient = {"momentum"},
          .attributes = "use_nesterov: bool = false",
          .formula = momentum,
      },
      {
          .name = "Adam",
          .slots = {"m", "v"},
          .scalars_before_gradient = {"beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon"},
          .attributes = "use_nesterov: bool = false",
          .has_sparse_form = false,
          .formula = adam,
      },
      {
          .name = "Adagrad",
          .slots = {"accum"},
          .scalars_before_gradient = {"lr"},
          .attributes = "update_slots: bool = true",
          .formula = adagrad,
      },
      {
          .name = "Adadelta",
          .slots = {"accum", "accum_update"},
          .scalars_before_gradient = {"lr", "rho", "epsilon"},
          .formula = adadelta,
      },
      {
          .name = "RMSProp",
          .slots = {"ms", "mom"},
          .scalars_before_gradient = {"lr", "rho", "momentum", "epsilon"},
          .formula = rms_prop,
      },
      {
          .name = "CenteredRMSProp",
          .slots = {"mg", "ms", "mom"},
          .scalars_before_gradient = {"lr", "rho", "momentum", "epsilon"},
          .formula = rms_prop,
      },
      {
          .name = "Ftrl",
          .slots = {"accum", "linear"},
          .scalars_after_gradient = {"lr", "l1", "l2", "lr_power"},
          .formula = ftrl,
      },
      {
          .name = "FtrlV2",
          .slots = {"accum", "linear"},
          .scalars_after_gradient = {"lr", "l1", "l2", "l2_shrinkage", "lr_power"},
          .formula = ftrl,
      },
  };
  for (const UpdateRule& rule : rules) {
    add_update_ops(ops, rule);
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
