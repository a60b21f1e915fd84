// The gradient of an imported call whose library names a gradient function. No node has this type.
#include "formats/graph/graph_import.h"
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

// The node's inputs are the call's results and then its arguments. The function takes the arguments and then the
// gradients of the results, and gives one gradient for each argument.
Gradients call_gradient_function(GradContext& c) {
  const std::string& name = c.attr(formats::kGradientFunctionAttr).as_function_name();
  const Function* function = Building::current().graph.find_function(name);
  if (function == nullptr || std::ssize(function->results) > c.input_count()) {
    fail(ErrorCode::kLookupError, "the graph has no function '", name, "' that fits as its gradient.");
  }
  int result_count = c.input_count() - static_cast<int>(function->results.size());
  Outputs arguments(c.node().inputs.begin() + result_count, c.node().inputs.end());
  for (int i = 0; i < result_count; ++i) {
    arguments.push_back(c.raw_grad(i) ? c.grad(i) : zeros_like(c.output(i)));
  }
  Gradients gradients(result_count);
  for (Output gradient : formats::inline_function(*function, arguments).outputs) {
    gradients.emplace_back(gradient);
  }
  return gradients;
}

void add_ops(OpRegistry& ops) {
  ops.add({.name = formats::kCallGradientType, .schema = "() -> ()", .gradient = call_gradient_function});
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
