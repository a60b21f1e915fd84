#include <algorithm>

#include "api/access.h"
#include "autodiff/gradients.h"

namespace graphmill::v1 {

using Hyperparameters = std::map<std::string, double>;

struct Optimizer::Impl {
  train::Algorithm algorithm;
  Hyperparameters hyperparameters;
};

namespace {

Optimizer optimizer(train::Algorithm algorithm, Hyperparameters hyperparameters) {
  return Access::make<Optimizer>(std::move(algorithm), std::move(hyperparameters));
}

std::vector<train::Variable> variables_to_train(const Graph& graph, const Outputs& chosen) {
  auto& impl = Access::impl(graph);
  const std::lock_guard lock(impl.mutex);
  std::vector<train::Variable> variables;
  for (Output output : chosen) {
    if (std::ranges::find(impl.variables, output, &train::Variable::ref) == impl.variables.end()) {
      invalid("'", output.name(), "' cannot be trained: Graph::variable of the loss's graph did not make it.");
    }
  }
  std::ranges::copy_if(impl.variables, std::back_inserter(variables), [&](const train::Variable& variable) {
    return chosen.empty() || std::ranges::count(chosen, variable.ref) > 0;
  });
  return variables;
}

}  // namespace

std::vector<Value> gradients(const Value& y, const std::vector<Value>& xs, Line line) {
  return guarded([&] {
    const Graph graph = y.graph();
    for (Output x : unwrap(xs)) {
      if (x.node->graph != &unwrap(graph)) {
        invalid("'", x.name(), "' is from another graph than '", y.name(), "'.");
      }
    }
    const Building building(unwrap(graph), scope_at(line));
    const Building scope("gradients");
    std::vector<Value> found;
    for (const Gradient& gradient : autodiff::gradients({unwrap(y)}, unwrap(xs), {.zeros_if_unconnected = true})) {
      found.push_back(wrap(graph, to_dense(gradient)));
    }
    return found;
  });
}

Optimizer Optimizer::gradient_descent(double learning_rate) {
  return optimizer(train::gradient_descent(), {{"lr", learning_rate}});
}

Optimizer Optimizer::momentum(double learning_rate, double momentum, bool use_nesterov) {
  return optimizer(train::momentum(use_nesterov), {{"lr", learning_rate}, {"momentum", momentum}});
}

Optimizer Optimizer::adam(double learning_rate, double beta1, double beta2, double epsilon) {
  return optimizer(train::adam(), {{"lr", learning_rate}, {"beta1", beta1}, {"beta2", beta2}, {"epsilon", epsilon}});
}

Optimizer Optimizer::adagrad(double learning_rate, double initial_accumulator) {
  return guarded([&] { return optimizer(train::adagrad(initial_accumulator), {{"lr", learning_rate}}); });
}

Optimizer Optimizer::adadelta(double learning_rate, double rho, double epsilon) {
  return optimizer(train::adadelta(), {{"lr", learning_rate}, {"rho", rho}, {"epsilon", epsilon}});
}

Optimizer Optimizer::rms_prop(double learning_rate, double decay, double momentum, double epsilon) {
  return optimizer(train::rms_prop(/*is_centered=*/false),
                   {{"lr", learning_rate}, {"rho", decay}, {"momentum", momentum}, {"epsilon", epsilon}});
}

Operation Optimizer::minimize(const Value& loss, const std::vector<Value>& variables, Line line) const {
  return build(loss.graph(), line, [&]() -> const Node& {
    const Impl& impl = Access::impl(*this);
    const std::vector<train::Variable> trained = variables_to_train(loss.graph(), unwrap(variables));
    return *train::minimize(unwrap(loss), trained, impl.algorithm, impl.hyperparameters).step;
  });
}

}  // namespace graphmill::v1
