#include "python/traps.h"

#include <nanobind/stl/string.h>

#include "graph/flow_context.h"
#include "graph/while_loop.h"
#include "runtime/prepared_run.h"
#include "traps/graph_watch.h"

namespace graphmill::python {
namespace {

traps::GraphWatch& watch_of(nb::handle graph) { return nb::cast<traps::GraphWatch&>(graph.attr("_watch")); }

void warn(nb::handle graph, const traps::Traps& found) {
  for (const traps::Trap& trap : found) {
    nb::module_::import_("graphmill.v1._framework.traps")
        .attr("warn_once")(graph, trap.kind, to_str(trap.message), to_str(trap.place.file), trap.place.line);
  }
}

traps::Nodes update_ops_of(nb::handle graph) {
  traps::Nodes nodes;
  for (nb::handle operation : nb::module_::import_("graphmill.v1._framework.traps").attr("update_ops")(graph)) {
    nodes.push_back(&to_node(operation));
  }
  return nodes;
}

void review_loop(nb::handle graph, const WhileLoop& loop, int first_node) {
  const auto& handle = nb::cast<const GraphHandle&>(graph.attr("_core"));
  warn(graph, watch_of(graph).review_loop(*handle.graph, loop.frame(), first_node));
}

void review_gradients(nb::handle graph, nb::handle ys, nb::handle xs, const FlowContext* home, int first_node) {
  warn(graph, watch_of(graph).review_gradients(to_outputs(ys), to_outputs(xs), home, first_node));
}

void review_logits(nb::handle logits, const std::string& activation) {
  traps::Traps found;
  traps::check_logits(to_output(logits), activation, trace_user_frames().get(), found);
  warn(logits.attr("graph"), found);
}

void bind(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::class_<traps::GraphWatch>(module, "GraphWatch").def(nb::init<>());
  module.def("review_loop", review_loop);
  module.def("review_gradients", review_gradients, "graph"_a, "ys"_a, "xs"_a, "home"_a.none(), "first_node"_a);
  module.def("review_logits", review_logits);
}

const Bindings kBindings(bind);

}  // namespace

void review_run(nb::handle graph, traps::SessionWatch& watch, traps::WatchedPlan& plan, const PreparedRun& prepared,
                std::span<const Tensor> feeds, std::span<const compile::Broadcast> broadcasts) {
  const traps::FinishedRun run{.planned = prepared.plan.nodes,
                               .signature = prepared.signature,
                               .feeds = feeds,
                               .broadcasts = broadcasts,
                               .trace_call = trace_user_frames,
                               .update_ops = [graph] { return update_ops_of(graph); }};
  warn(graph, watch.review(plan, run, watch_of(graph).growth));
}

}  // namespace graphmill::python
