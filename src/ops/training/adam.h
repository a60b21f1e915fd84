// Adam's formula, for ir::Value and for Output alike: ApplyAdam lowers to it, and since TensorFlow has no sparse Adam
// op a sparse update builds it from graph nodes.
#pragma once

#include <map>
#include <string>

namespace graphmill::ops {

// `values` holds ApplyAdam's inputs by name. Replaces var, m and v with their next values.
template <class Number>
void adam_step(std::map<std::string, Number>& values, bool use_nesterov) {
  const Number grad = values.at("grad");
  const Number beta1 = values.at("beta1");
  Number& var = values.at("var");
  Number& m = values.at("m");
  Number& v = values.at("v");

  const Number unbiased_rate = values.at("lr") * sqrt(1 - values.at("beta2_power")) / (1 - values.at("beta1_power"));
  m = m + (grad - m) * (1 - beta1);
  v = v + (grad * grad - v) * (1 - values.at("beta2"));
  const Number direction = use_nesterov ? grad * (1 - beta1) + m * beta1 : m;
  var = var - direction * unbiased_rate / (sqrt(v) + values.at("epsilon"));
}

}  // namespace graphmill::ops
