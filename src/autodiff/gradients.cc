#include "autodiff/gradients.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>

#include "autodiff/accumulate.h"
#include "graph/explain.h"
#include "graph/graph.h"
#include "graph/op_def.h"

namespace graphmill::autodiff {
namespace {

bool carries_gradient(DType dtype) {
  return is_floating(dtype) || is_complex(dtype) || dtype == DType::kResource || dtype == DType::kVariant;
}

bool is_inexact(DType dtype) { return is_floating(dtype) || is_complex(dtype); }

class Backpropagation {
 public:
  Backpropagation(const Outputs& ys, const Outputs& xs, const Options& options) : ys_(ys), xs_(xs), options_(options) {
    for (Output stop : options.stop_at) {
      stops_.insert(stop.key());
    }
  }

  Gradients run() {
    std::vector<const Node*> nodes = nodes_between();
    for (size_t i = 0; i < ys_.size(); ++i) {
      Gradient seed = seed_of(i);
      if (carries_gradient(ys_[i].dtype())) {
        parts_[ys_[i].key()].push_back(seed);
      }
    }
    std::for_each(nodes.rbegin(), nodes.rend(), [this](const Node* node) { differentiate(*node); });
    Gradients results;
    for (Output x : xs_) {
      Gradient total = total_of(x);
      results.push_back(total || !options_.zeros_if_unconnected ? total : zeros_like(x));
    }
    return results;
  }

 private:
  // The nodes that take an input which depends on an x and that some y depends on, in order of creation.
  std::vector<const Node*> nodes_between() {
    int earliest = std::numeric_limits<int>::max();
    for (Output x : xs_) {
      earliest = std::min(earliest, x.node->id);
      varying_.insert(x.key());
    }
    std::vector<const Node*> ancestors;
    std::unordered_set<const Node*> seen;
    auto reach = [&](Output output) {
      if (output.node->id > earliest && carries_gradient(output.dtype()) && !stops_.contains(output.key()) &&
          (!options_.filter || options_.filter(*output.node)) && seen.insert(output.node).second) {
        ancestors.push_back(output.node);
      }
    };
    std::for_each(ys_.begin(), ys_.end(), reach);
    for (size_t next = 0; next < ancestors.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows.
      const Outputs& inputs = ancestors[next]->inputs;
      std::for_each(inputs.begin(), inputs.end(), reach);
    }
    std::sort(ancestors.begin(), ancestors.end(), [](const Node* a, const Node* b) { return a->id < b->id; });
    std::erase_if(ancestors, [this](const Node* node) { return !spread_variation(*node); });
    return ancestors;
  }

  bool varies(Output output) const { return carries_gradient(output.dtype()) && varying_.contains(output.key()); }

  bool spread_variation(const Node& node) {
    if (std::none_of(node.inputs.begin(), node.inputs.end(), [this](Output input) { return varies(input); })) {
      return false;
    }
    for (Output output : node.all_outputs()) {
      if (!stops_.contains(output.key())) {
        varying_.insert(output.key());
      }
    }
    return true;
  }

  Gradient seed_of(size_t i) const {
    Output y = ys_[i];
    Gradient seed = options_.seeds.empty() ? Gradient() : options_.seeds[i];
    if (!seed) {
      if (is_complex(y.dtype()) || y.dtype() == DType::kBool || y.dtype() == DType::kString) {
        fail(ErrorCode::kTypeError, "'", y.name(), "' is ", y.dtype(), ", so it has no gradient unless grad_ys ",
             "gives one. Differentiate a real number.", creation_lines(*y.node));
      }
      return ones_like(y);
    }
    if (is_inexact(y.dtype()) && is_complex(y.dtype()) != is_complex(seed.values.dtype())) {
      fail(ErrorCode::kTypeError, "grad_ys[", i, "] is ", seed.values.dtype(), " but '", y.name(), "' is ", y.dtype(),
           ".");
    }
    return seed;
  }

  Gradient total_of(Output output) {
    auto entry = parts_.find(output.key());
    if (entry == parts_.end()) {
      return {};
    }
    entry->second = {accumulate(entry->second)};
    return entry->second[0];
  }

  void differentiate(const Node& node) {
    Gradients incoming;
    for (Output output : node.all_outputs()) {
      incoming.push_back(stops_.contains(output.key()) ? Gradient() : total_of(output));
    }
    if (std::none_of(incoming.begin(), incoming.end(), [](const Gradient& g) { return static_cast<bool>(g); })) {
      return;
    }
    Building scope(node.name + "_grad");
    scope.scope.trace = node.trace;  // A failure in a gradient is the fault of the op that it comes from.
    Gradients outgoing = apply_rule(node, std::move(incoming));
    if (outgoing.size() > node.inputs.size()) {
      refuse(
          ErrorCode::kValueError, node,
          text("its gradient function returned ", outgoing.size(), " gradients for ", node.inputs.size(), " inputs."));
    }
    for (size_t i = 0; i < outgoing.size(); ++i) {
      if (outgoing[i] && varies(node.inputs[i])) {
        check_fit(node, static_cast<int>(i), outgoing[i]);
        parts_[node.inputs[i].key()].push_back(outgoing[i]);
      }
    }
  }

  [[noreturn]] static void refuse(ErrorCode code, const Node& node, std::string message) {
    throw explained(Error(code, std::move(message)), node);
  }

  Gradients apply_rule(const Node& node, Gradients incoming) const {
    if (options_.custom_rule && (!options_.has_custom_rule || options_.has_custom_rule(node))) {
      for (Output output : node.all_outputs()) {
        if (!incoming[output.index] && is_inexact(output.dtype())) {
          incoming[output.index] = zeros_like(output);
        }
      }
      if (std::optional<Gradients> outgoing = options_.custom_rule(node, incoming)) {
        return std::move(*outgoing);
      }
    }
    const AttrValue* override_type = node.attrs.find(kGradientTypeAttr);
    const std::string& type = override_type != nullptr ? override_type->as_string() : node.type;
    const OpDef* def = override_type != nullptr ? OpRegistry::global().find(type) : node.def;
    if (def == nullptr || !def->gradient) {
      refuse(ErrorCode::kLookupError, node,
             text("No gradient defined for op type '", type, "'. Keep it out of the path with tf.stop_gradient, or ",
                  "give it one with tf.RegisterGradient."));
    }
    if (def != node.def && def->signature.inputs.size() > node.inputs.size()) {
      refuse(ErrorCode::kValueError, node, text("it has too few inputs to take the gradient of ", type, "."));
    }
    std::vector<bool> needed;
    for (Output input : node.inputs) {
      needed.push_back(varies(input));
    }
    GradContext context(node, std::move(incoming), needed);
    Gradients outgoing = def->gradient(context);
    for (size_t i = 0; def->broadcasts && i < std::min(outgoing.size(), needed.size()); ++i) {
      if (outgoing[i] && needed[i]) {
        outgoing[i] = undo_broadcast(to_dense(outgoing[i]), node, i);
      }
    }
    return outgoing;
  }

  static Output undo_broadcast(Output gradient, const Node& node, size_t i) {
    if (node.inputs.size() == 2) {
      return unbroadcast(gradient, node.inputs[i], node.inputs[1 - i]);
    }
    return unbroadcast(gradient, node.inputs[i], node.output());
  }

  // A dense gradient has its input's dtype and shape, and takes on what is known of that shape.
  static void check_fit(const Node& node, int i, const Gradient& gradient) {
    Output input = node.inputs[i];
    if (!is_inexact(input.dtype())) {
      return;
    }
    if (gradient.values.dtype() != input.dtype()) {
      refuse(
          ErrorCode::kValueError, node,
          text("the gradient of ", input_name(node, i), " is ", gradient.values.dtype(), ", not ", input.dtype(), "."));
    }
    if (gradient.is_sparse()) {
      return;
    }
    if (!gradient.values.shape().is_compatible_with(input.shape())) {
      refuse(ErrorCode::kValueError, node,
             text("the gradient of ", input_name(node, i), " has shape ", gradient.values.shape(), ", not ",
                  input.shape(), "."));
    }
    node.graph->refine_shape(gradient.values, input.shape());
  }

  const Outputs& ys_;
  const Outputs& xs_;
  const Options& options_;
  std::unordered_set<int64_t> stops_;
  std::unordered_set<int64_t> varying_;
  std::unordered_map<int64_t, Gradients> parts_;
};

}  // namespace

Gradients gradients(const Outputs& ys, const Outputs& xs, const Options& options) {
  if (!options.seeds.empty() && options.seeds.size() != ys.size()) {
    fail(ErrorCode::kValueError, "Passed ", options.seeds.size(), " grad_ys for ", ys.size(), " ys.");
  }
  for (const Outputs* outputs : {&ys, &xs}) {
    for (Output output : *outputs) {
      if (output.node->graph != &Building::current().graph) {
        fail(ErrorCode::kValueError, "'", output.name(), "' is from another graph than the other tensors.");
      }
    }
  }
  return Backpropagation(ys, xs, options).run();
}

}  // namespace graphmill::autodiff
