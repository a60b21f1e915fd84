// A term of a loss that depends on the variables only through a py_func.
//
// A py_func that makes targets, masks or weights is meant to be constant. Those enter the loss through a product or a
// nonlinearity, so only what is added to the loss counts.
#include <re2/re2.h>

#include <algorithm>

#include "autodiff/path.h"
#include "graph/op_def.h"
#include "traps/checks.h"

namespace graphmill::traps {
namespace {

bool is_opaque(const Node& node) { return is_any_of(node, {"PyFunc", "PyFuncStateless"}) && !passes_gradients(node); }

bool is_zero(Output output) {
  const Tensor& value = source_of(output).info().constant;
  return value && value.rank() == 0 && value.has_same_bytes(Tensor::scalar(value.dtype(), 0));
}

// The parts of a loss that are added to the rest and that no gradient leaves.
Nodes untrained_terms(const Loss& loss, const NodeSet& trained) {
  const auto is_trained = [&](Output output) { return trained.contains(output.node); };
  Nodes terms;
  NodeSet seen;
  Nodes pending;
  std::ranges::copy_if(loss.results, std::back_inserter(pending), [&](const Node* y) { return trained.contains(y); });
  while (!pending.empty()) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (!seen.insert(&node).second || node.attrs.find(autodiff::kGradientTypeAttr) != nullptr) {
      continue;
    }
    if (!trained.contains(&node)) {
      terms.push_back(&node);
    } else if (is_any_of(node, {"Add", "AddV2", "AddN", "Sub", "Pack", "Merge"})) {
      std::ranges::transform(node.inputs, std::back_inserter(pending), &Output::node);
    } else if (is_any_of(node, {"Identity", "Neg", "Cast", "Reshape", "Squeeze", "Sum", "Mean", "Switch", "Enter",
                                "Exit", "NextIteration"}) ||
               (is_any_of(node, {"Mul", "RealDiv", "DivNoNan"}) && !is_trained(node.inputs[1]))) {
      pending.push_back(node.inputs[0].node);
    } else if (node.type == "Mul" && !is_trained(node.inputs[0])) {
      pending.push_back(node.inputs[1].node);
    }
  }
  return terms;
}

Trap trains_nothing(const Node& call) {
  const Place place = locate(call);
  static const RE2 kPositionalCall(R"([\w.]*(?:py_func|numpy_function)\(([^=]*)\))");
  std::string arguments = text("function, inputs, tf.", call.outputs[0].dtype);
  RE2::FullMatch(call_in_code(place, ""), kPositionalCall, &arguments);
  const std::string name = name_in_program(call.output(), "term");
  return {"opaque term", place,
          text("This py_func is a term of the loss, but it has no gradient, so training ignores it.",
               cite("made", place), "\nFix: write it with TensorFlow's ops, or give it a gradient:\n    ", name,
               " = graphmill.numpy_function(", arguments, ", shape=[], grad=\"numeric\")",
               "\nIf it is meant to be constant, say so with tf.stop_gradient(", name, ").")};
}

}  // namespace

void check_opaque_terms(const Loss& loss, Traps& found) {
  if (std::ranges::none_of(loss.nodes, [](const Node* node) { return is_opaque(*node); })) {
    return;
  }
  const NodeSet trained = loss.trained_nodes();
  const auto could_pass_gradients = [&](const Node& node) {
    // Adding 0 * py_func(...) is a way to have it called for its effect.
    const bool is_cancelled = node.type == "Mul" && std::ranges::any_of(node.inputs, is_zero);
    return !is_cancelled && !trained.contains(&node) && (passes_gradients(node) || is_opaque(node)) &&
           std::ranges::any_of(node.all_outputs(), autodiff::carries_gradient);
  };
  for (const Node* node : ancestors(untrained_terms(loss, trained), could_pass_gradients)) {
    const auto is_trained = [&](Output input) {
      return autodiff::carries_gradient(input) && trained.contains(input.node);
    };
    if (is_opaque(*node) && std::ranges::any_of(node->inputs, is_trained)) {
      found.push_back(trains_nothing(*node));
    }
  }
}

}  // namespace graphmill::traps
