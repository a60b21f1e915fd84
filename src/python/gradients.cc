// tf.gradients: the engine's driver, with the rules that users register in Python.
#include "autodiff/gradients.h"

#include <nanobind/stl/string.h>

#include "autodiff/tape.h"
#include "diagnose/no_gradient.h"
#include "graph/flow_context.h"
#include "python/binding.h"

namespace graphmill::python {
namespace {

Gradients to_gradients(nb::handle gradients) {
  Gradients converted;
  for (nb::handle gradient : gradients) {
    converted.push_back(to_gradient(gradient));
  }
  return converted;
}

nb::list wrap_all(nb::handle graph, const Gradients& gradients) {
  nb::list wrapped;
  for (const Gradient& gradient : gradients) {
    wrapped.append(wrap(graph, gradient));
  }
  return wrapped;
}

nb::str rule_name(const Node& node) {
  const AttrValue* overridden = node.attrs.find(autodiff::kGradientTypeAttr);
  return to_str(overridden == nullptr ? node.type : overridden->as_string());
}

std::vector<autodiff::NodeSpan> to_spans(nb::handle spans) {
  std::vector<autodiff::NodeSpan> converted;
  for (nb::handle span : spans) {
    converted.push_back({nb::cast<int>(span[0]), nb::cast<int>(span[1])});
  }
  return converted;
}

autodiff::Tape to_tape(nb::handle tape) {
  autodiff::Tape converted{.spans = to_spans(tape.attr("spans"))};
  for (nb::handle watch : nb::object(tape.attr("watches"))) {
    converted.watches.push_back({to_output(watch[0]), nb::cast<int>(watch[1])});
  }
  return converted;
}

nb::list variables_used(nb::handle graph, nb::handle spans) {
  const auto& handle = nb::cast<const GraphHandle&>(graph.attr("_core"));
  nb::list operations;
  for (const Node* variable : autodiff::variables_used(*handle.graph, to_spans(spans))) {
    operations.append(wrap(graph, *variable));
  }
  return operations;
}

nb::list gradients(nb::handle graph, nb::handle ys, nb::handle xs, nb::handle seeds, nb::handle stop_at,
                   bool zeros_if_unconnected, const nb::dict& rules, nb::handle call_rule, nb::handle tape) {
  autodiff::Options options{
      .seeds = to_gradients(seeds), .stop_at = to_outputs(stop_at), .zeros_if_unconnected = zeros_if_unconnected};
  if (nb::len(rules) > 0) {
    options.has_custom_rule = [&](const Node& node) { return rules.contains(rule_name(node)); };
    options.custom_rule = [&](const Node& node, const Gradients& incoming) -> std::optional<Gradients> {
      const BuildScope& scope = Building::current().scope;
      return to_gradients(call_rule(rules[rule_name(node)], wrap(graph, node), wrap_all(graph, incoming),
                                    scope.name_prefix, nb::cast(scope.context, nb::rv_policy::reference)));
    };
  }
  PythonBuilding building(graph);
  if (!tape.is_none()) {
    return wrap_all(graph, autodiff::taped_gradients(to_tape(tape), to_outputs(ys), to_outputs(xs), options));
  }
  return wrap_all(graph, autodiff::gradients(to_outputs(ys), to_outputs(xs), options));
}

nb::str why_no_gradient(nb::handle ys, nb::handle xs, nb::handle stop_at, const nb::dict& rules, nb::handle tape) {
  return to_str(diagnose::why_no_gradient({
      .ys = to_outputs(ys),
      .xs = to_outputs(xs),
      .stop_at = to_outputs(stop_at),
      .tape = tape.is_none() ? std::nullopt : std::optional(to_tape(tape)),
      .has_custom_rule = [&rules](const Node& node) { return rules.contains(rule_name(node)); },
  }));
}

void bind(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("gradients", gradients, "graph"_a, "ys"_a, "xs"_a, "seeds"_a, "stop_at"_a, "zeros_if_unconnected"_a,
             "rules"_a, "call_rule"_a, "tape"_a.none());
  module.def("why_no_gradient", why_no_gradient, "ys"_a, "xs"_a, "stop_at"_a, "rules"_a, "tape"_a.none());
  module.def("variables_used", variables_used);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
