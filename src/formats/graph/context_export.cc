#include "formats/graph/context_export.h"

#include <unordered_map>

#include "graph/flow_context.h"
#include "graph/op_def.h"
#include "graphmill/control_flow.pb.h"

namespace graphmill::formats {
namespace {

using tensorflow::CondContextDef;
using tensorflow::ControlFlowContextDef;
using tensorflow::ValuesDef;
using tensorflow::WhileContextDef;

// To TensorFlow, a loop's condition and its body are one context.
const FlowContext* without_body(const FlowContext* context) {
  const bool is_in_loop_switch =
      context != nullptr && !context->is_loop() && has_role(*context->predicate.node, OpRole::kLoopCond);
  return is_in_loop_switch ? loop_of(context) : context;
}

// TensorFlow counts the Switch that leads into a branch, and the Exit that leaves a loop, as inside.
const FlowContext* owner_of(const Node& node) {
  if (has_role(node, OpRole::kExit)) {
    return loop_of(node.inputs[0].info().context);
  }
  if (has_role(node, OpRole::kSwitch)) {
    const bool feeds_false = !node.graph->consumers(node.output(0)).empty();
    const bool feeds_true = !node.graph->consumers(node.output(1)).empty();
    if (feeds_false != feeds_true) {
      return without_body(node.outputs[feeds_true ? 1 : 0].context);
    }
  }
  return without_body(node.context);
}

void note_capture(Output outer, Output inner, ValuesDef& values) {
  if (values.mutable_external_values()->insert({outer.name(), inner.name()}).second) {
    values.add_values(outer.name());
  }
}

void note_in_loop(const Node& node, WhileContextDef& loop) {
  if (is_invariant_enter(node)) {
    note_capture(node.inputs[0], node.output(), *loop.mutable_values_def());
  } else if (has_role(node, OpRole::kEnter)) {
    loop.add_loop_enter_names(node.output().name());
    loop.set_parallel_iterations(static_cast<int>(node.attrs["parallel_iterations"].as_int()));
  } else if (has_role(node, OpRole::kExit)) {
    loop.add_loop_exit_names(node.output().name());
  } else if (has_role(node, OpRole::kLoopCond)) {
    loop.set_pivot_name(node.output().name());
  } else if (is_loop_merge(node) && loop.pivot_for_pred_name().empty()) {
    loop.set_pivot_for_pred_name(node.output().name());
  } else if (is_body(node.context) && loop.pivot_for_body_name().empty()) {
    loop.set_pivot_for_body_name(node.output().name());
  }
}

class ContextWriter {
 public:
  explicit ContextWriter(ControlFlowContextDef& top_level) : protos_{{nullptr, &top_level}} {}

  void add(const Node& node) {
    const FlowContext* owner = owner_of(node);
    if (owner == nullptr || node.outputs.empty()) {
      return;
    }
    ControlFlowContextDef& proto = proto_of(owner, node);
    if (owner->is_loop()) {
      note_in_loop(node, *proto.mutable_while_ctxt());
    } else {
      note_in_branch(node, owner, *proto.mutable_cond_ctxt());
    }
    for (const FlowContext* context = owner; context != nullptr; context = without_body(context->parent)) {
      ControlFlowContextDef& around = *protos_.at(context);
      ValuesDef& values = context->is_loop() ? *around.mutable_while_ctxt()->mutable_values_def()
                                             : *around.mutable_cond_ctxt()->mutable_values_def();
      for (Output output : node.all_outputs()) {
        values.add_values(output.name());
      }
    }
  }

 private:
  ControlFlowContextDef& proto_of(const FlowContext* context, const Node& first) {
    if (auto entry = protos_.find(context); entry != protos_.end()) {
      return *entry->second;
    }
    ControlFlowContextDef& outer = proto_of(without_body(context->parent), first);
    ControlFlowContextDef& proto = outer.has_while_ctxt() ? *outer.mutable_while_ctxt()->add_nested_contexts()
                                                          : *outer.mutable_cond_ctxt()->add_nested_contexts();
    if (context->is_loop()) {
      proto.mutable_while_ctxt()->set_context_name(context->frame_name);
      proto.mutable_while_ctxt()->set_back_prop(true);
    } else {
      CondContextDef& branch = *proto.mutable_cond_ctxt();
      branch.set_context_name(first.name + "/cond_text");
      branch.set_pred_name(context->predicate.name());
      branch.set_branch(context->side ? 1 : 0);
    }
    return *(protos_[context] = &proto);
  }

  // New ops without inputs wait for the pivot. A Switch runs on both sides, so it serves only until there is a better.
  void note_in_branch(const Node& node, const FlowContext* context, CondContextDef& branch) {
    if (node.context != context) {
      const Output inner = node.output(branch.branch());
      note_capture(node.inputs[0], inner, *branch.mutable_values_def());
      if (branch.pivot_name().empty()) {
        branch.set_pivot_name(inner.name());
      }
    } else if (pivots_.try_emplace(context, &node).second) {
      branch.set_pivot_name(node.output().name());
    }
  }

  std::unordered_map<const FlowContext*, ControlFlowContextDef*> protos_;
  std::unordered_map<const FlowContext*, const Node*> pivots_;
};

// Switch and Enter nodes that were wired by hand may make neither a cond nor a loop.
bool is_incomplete(const ControlFlowContextDef& context) {
  const WhileContextDef& loop = context.while_ctxt();
  return context.has_cond_ctxt()
             ? context.cond_ctxt().pivot_name().empty()
             : loop.pivot_name().empty() || loop.pivot_for_pred_name().empty() || loop.pivot_for_body_name().empty();
}

void remove_incomplete(ControlFlowContextDef& context) {
  auto& nested = context.has_while_ctxt() ? *context.mutable_while_ctxt()->mutable_nested_contexts()
                                          : *context.mutable_cond_ctxt()->mutable_nested_contexts();
  nested.erase(std::remove_if(nested.begin(), nested.end(), is_incomplete), nested.end());
  std::ranges::for_each(nested, remove_incomplete);
}

}  // namespace

void export_contexts(const Graph& graph, ControlFlowContextDef& top_level) {
  ContextWriter writer(top_level);
  for (int id = 0, end = graph.node_count(); id < end; ++id) {
    writer.add(graph.node(id));
  }
  remove_incomplete(top_level);
}

}  // namespace graphmill::formats
