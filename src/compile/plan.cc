// Turns a schedule into steps, giving a slot to each value that leaves its stage.
#include "compile/plan.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "compile/carry_in_place.h"
#include "compile/placement.h"
#include "compile/schedule.h"
#include "graph/flow_context.h"
#include "graph/op_def.h"

namespace graphmill::compile {
namespace {

bool is_segment(const Task& first) { return first.kind == TaskKind::kLowered || first.kind == TaskKind::kMove; }

// Resource variables are always updated atomically, and reference variables when the op asks for it.
bool locks(const Node& node) {
  const AttrValue* use_locking = node.attrs.find("use_locking");
  return use_locking == nullptr || use_locking->as_bool();
}

class Planner {
 public:
  Planner(TaskGraph graph, int feed_count) : graph_(std::move(graph)), schedule_(schedule(graph_)) {
    slots_.assign(graph_.producers.size(), kNone);
    for (int feed = 0; feed < feed_count; ++feed) {
      slot_of(feed);
    }
  }

  Plan plan() {
    for (int value : graph_.results) {
      plan_.result_slots.push_back(slot_of(value));
    }
    for (const auto& [branch, task] : graph_.guards) {
      slot_of(graph_.tasks[task].results[0]);
    }
    for (const Frame& frame : graph_.frames) {
      for (const Carry& carry : frame.carries) {
        slot_of(carry.current);
        slot_of(carry.next);
      }
    }
    give_slots_to_stage_inputs();
    last_steps_.assign(plan_.slot_count, 0);
    plan_.steps = steps_of(0);
    release_dead_slots();
    plan_.variables = std::move(graph_.variables);
    return std::move(plan_);
  }

 private:
  int slot_of(int value) {
    if (slots_[value] == kNone) {
      slots_[value] = plan_.slot_count++;
      int producer = graph_.producers[value];
      bool is_snapshot = producer != kNone && graph_.tasks[producer].superseded_by != kNone;
      plan_.snapshot_sources.push_back(is_snapshot ? graph_.tasks[producer].node : nullptr);
    }
    return slots_[value];
  }

  // The slot, noting that the current top-level step touches it.
  int use_slot(int value) {
    last_steps_[slots_[value]] = top_level_step_;
    return slots_[value];
  }

  // Calls `visit` for each operand of a stage that the stage does not compute itself.
  template <class Visit>
  void for_each_outside_operand(const Stage& stage, Visit visit) {
    ++visit_count_;
    defined_in_.resize(slots_.size());
    for (int task : stage) {
      for (const Operand& operand : graph_.tasks[task].operands) {
        if (operand.kind == Operand::Kind::kVariable ||
            (operand.kind == Operand::Kind::kValue && defined_in_[operand.id] != visit_count_)) {
          visit(operand);
        }
      }
      for (int value : graph_.tasks[task].results) {
        if (value != kNone) {
          defined_in_[value] = visit_count_;
        }
      }
    }
  }

  void give_slots_to_stage_inputs() {
    for (const std::vector<Stage>& stages : schedule_.frames) {
      for (const Stage& stage : stages) {
        for_each_outside_operand(stage, [this](const Operand& operand) {
          if (operand.kind == Operand::Kind::kValue) {
            slot_of(operand.id);
          }
        });
      }
    }
  }

  std::vector<Guard> guards_of(const FlowContext* context) {
    std::vector<Guard> guards;
    for (; context != nullptr && !context->is_loop(); context = context->parent) {
      int value = graph_.tasks[graph_.guards.at(context)].results[0];
      guards.push_back({use_slot(value), context->side, context->predicate.node});
    }
    std::reverse(guards.begin(), guards.end());
    return guards;
  }

  std::vector<Step> steps_of(int frame) {
    std::vector<Step> steps;
    for (const Stage& stage : schedule_.frames[frame]) {
      top_level_step_ = frame == 0 ? static_cast<int>(steps.size()) : top_level_step_;
      const Task& first = graph_.tasks[stage[0]];
      Step& step = steps.emplace_back(Step{.guards = guards_of(first.context)});
      step.once = first.is_invariant ? plan_.once_count++ : kNone;
      if (is_segment(first)) {
        step.action = segment_of(stage);
      } else if (first.kind == TaskKind::kHost) {
        step.action = host_call_of(first);
      } else {
        step.action = loop_of(first.body);
      }
    }
    return steps;
  }

  Loop loop_of(int frame) {
    int predicate = graph_.frames[frame].predicate;
    if (predicate == kNone) {
      fail(ErrorCode::kValueError, "this run needs an op inside a loop, but none of the loop's results.");
    }
    Loop loop{
        .steps = steps_of(frame), .predicate_slot = use_slot(predicate), .condition = graph_.frames[frame].condition};
    for (const Carry& carry : graph_.frames[frame].carries) {
      loop.carries.push_back({use_slot(carry.current), use_slot(carry.next)});
    }
    carry_in_place(loop);
    return loop;
  }

  HostCall host_call_of(const Task& task) {
    expect(task.writes.empty(), "only a lowering writes a variable");
    HostCall call{.id = plan_.host_call_count++, .node = task.node, .operands = task.operands, .part = task.part};
    for (Operand& operand : call.operands) {
      operand.id = operand.kind == Operand::Kind::kValue ? use_slot(operand.id) : operand.id;
    }
    for (int value : task.results) {
      call.result_slots.push_back(value == kNone || slots_[value] == kNone ? kNone : use_slot(value));
    }
    return call;
  }

  // Variables and values share one key space here.
  static int key_of(const Operand& operand) {
    return operand.kind == Operand::Kind::kVariable ? ~operand.id : operand.id;
  }

  // The operands whose elements the static inputs of a stage are computed from.
  std::unordered_set<int> keyed_operands(const Stage& stage) const {
    std::unordered_set<int> keyed;
    for (auto id = stage.rbegin(); id != stage.rend(); ++id) {
      const Task& task = graph_.tasks[*id];
      bool is_wanted = schedule_.is_foldable[task.id] && task.node->def->role != OpRole::kShapeQuery &&
                       std::any_of(task.results.begin(), task.results.end(), [&](int v) { return keyed.contains(v); });
      for (const Operand& operand : task.operands) {
        if (operand.kind != Operand::Kind::kConstant && (operand.is_static || is_wanted)) {
          keyed.insert(key_of(operand));
        }
      }
    }
    return keyed;
  }

  Segment segment_of(const Stage& stage) {
    const Task& first = graph_.tasks[stage[0]];
    Segment segment{.id = plan_.segment_count++,
                    .repeats = first.frame != 0 && !first.is_invariant,
                    .is_on_device = first.is_on_device};
    plan_.uses_device = plan_.uses_device || segment.is_on_device;
    std::unordered_set<int> keyed = keyed_operands(stage);
    std::unordered_map<int, size_t> positions;
    for_each_outside_operand(stage, [&](const Operand& operand) {
      if (positions.try_emplace(key_of(operand), segment.inputs.size()).second) {
        bool is_variable = operand.kind == Operand::Kind::kVariable;
        segment.inputs.push_back({.is_variable = is_variable,
                                  .index = is_variable ? operand.id : use_slot(operand.id),
                                  .value = is_variable ? kNone : operand.id,
                                  .is_keyed = keyed.contains(key_of(operand)),
                                  .is_invariant = segment.repeats && operand.is_invariant});
      }
    });
    segment.tasks.reserve(stage.size());
    for (int id : stage) {
      Task& task = graph_.tasks[id];
      for (int variable : task.writes) {
        SegmentInput& input = segment.inputs[positions.at(~variable)];
        input.is_written = true;
        input.is_locked = input.is_locked || locks(*task.node);
      }
      for (int value : task.results) {
        if (value != kNone && slots_[value] != kNone) {
          segment.outputs.push_back({value, use_slot(value)});
        }
      }
      segment.tasks.push_back(task);
    }
    return segment;
  }

  // Slots inside a loop are kept until it ends, so that each iteration can reuse their tensors.
  void release_dead_slots() {
    for (int slot : plan_.result_slots) {
      last_steps_[slot] = kNone;
    }
    for (int slot = 0; slot < plan_.slot_count && !plan_.steps.empty(); ++slot) {
      if (last_steps_[slot] != kNone) {
        plan_.steps[last_steps_[slot]].released_slots.push_back(slot);
      }
    }
  }

  TaskGraph graph_;
  Schedule schedule_;
  Plan plan_;
  std::vector<int> slots_;       // By value.
  std::vector<int> last_steps_;  // By slot.
  int top_level_step_ = 0;
  std::vector<int> defined_in_;  // By value: the last visit that met its definition.
  int visit_count_ = 0;
};

}  // namespace

Plan make_plan(const Signature& signature, Placement placement) {
  std::vector<const Node*> nodes = prune(signature);
  TaskGraph graph = raise_regions(signature, nodes);
  drop_unused_work(graph);
  order_state(graph);
  if (placement.has_device) {
    place_tasks(graph, placement.is_soft);
  }
  Plan plan = Planner(std::move(graph), static_cast<int>(signature.feeds.size())).plan();
  plan.nodes = std::move(nodes);
  return plan;
}

}  // namespace graphmill::compile
