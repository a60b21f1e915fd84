#include "autodiff/node_rule.h"

#include "autodiff/path.h"
#include "graph/explain.h"
#include "graph/graph.h"
#include "graph/op_def.h"

namespace graphmill::autodiff {
namespace {

[[noreturn]] void refuse(ErrorCode code, const Node& node, std::string message) {
  throw explained(Error(code, std::move(message)), node);
}

bool may_have_custom_rule(const Node& node, const Options& options) {
  return options.custom_rule && (!options.has_custom_rule || options.has_custom_rule(node));
}

const OpDef& registered_rule(const Node& node) {
  const AttrValue* override_type = node.attrs.find(kGradientTypeAttr);
  const std::string& type = override_type != nullptr ? override_type->as_string() : node.type;
  const OpDef* def = override_type != nullptr ? OpRegistry::global().find(type) : node.def;
  if (def == nullptr || !def->gradient) {
    refuse(ErrorCode::kLookupError, node,
           text("No gradient defined for op type '", type, "'. Keep it out of the path with tf.stop_gradient, or give ",
                "it one with tf.RegisterGradient."));
  }
  if (def != node.def && def->signature.inputs.size() > node.inputs.size()) {
    refuse(ErrorCode::kValueError, node, text("it has too few inputs to take the gradient of ", type, "."));
  }
  return *def;
}

Output undo_broadcast(Output gradient, const Node& node, size_t i) {
  return unbroadcast(gradient, node.inputs[i], node.inputs.size() == 2 ? node.inputs[1 - i] : node.output());
}

Gradients call_rule(const Node& node, Gradients incoming, const std::vector<bool>& needed, const Options& options) {
  if (may_have_custom_rule(node, options)) {
    for (Output output : node.all_outputs()) {
      if (!incoming[output.index] && is_inexact(output.dtype())) {
        incoming[output.index] = zeros_like(output);
      }
    }
    if (std::optional<Gradients> outgoing = options.custom_rule(node, incoming)) {
      return std::move(*outgoing);
    }
  }
  const OpDef& def = registered_rule(node);
  GradContext context(node, std::move(incoming), needed);
  Gradients outgoing = def.gradient(context);
  for (size_t i = 0; def.broadcasts && i < std::min(outgoing.size(), needed.size()); ++i) {
    if (outgoing[i] && needed[i]) {
      outgoing[i] = undo_broadcast(to_dense(outgoing[i]), node, i);
    }
  }
  return outgoing;
}

// A dense gradient has its input's dtype and shape, and takes on what is known of that shape.
void check_fit(const Node& node, int i, const Gradient& gradient) {
  Output input = node.inputs[i];
  if (!is_inexact(input.dtype())) {
    return;
  }
  std::string subject = "the gradient of ";
  if (gradient.values.dtype() != input.dtype()) {
    refuse(ErrorCode::kValueError, node,
           text(subject, input_name(node, i), " is ", gradient.values.dtype(), ", not ", input.dtype(), "."));
  }
  if (gradient.is_sparse()) {
    return;
  }
  if (!gradient.values.shape().is_compatible_with(input.shape())) {
    refuse(ErrorCode::kValueError, node,
           text(subject, input_name(node, i), " has shape ", gradient.values.shape(), ", not ", input.shape(), "."));
  }
  node.graph->refine_shape(gradient.values, input.shape());
}

}  // namespace

bool has_plain_rule(const Node& node, const Options& options) {
  return node.attrs.find(kGradientTypeAttr) == nullptr && !may_have_custom_rule(node, options);
}

Gradients apply_rule(const Node& node, Gradients incoming, const std::vector<bool>& needed, const Options& options) {
  Gradients outgoing = call_rule(node, std::move(incoming), needed, options);
  if (outgoing.size() > node.inputs.size()) {
    refuse(ErrorCode::kValueError, node,
           text("its gradient function returned ", outgoing.size(), " gradients for ", node.inputs.size(), " inputs."));
  }
  outgoing.resize(node.inputs.size());
  for (size_t i = 0; i < outgoing.size(); ++i) {
    if (!needed[i]) {
      outgoing[i] = {};
    } else if (outgoing[i]) {
      check_fit(node, static_cast<int>(i), outgoing[i]);
    }
  }
  return outgoing;
}

}  // namespace graphmill::autodiff
