#include "compile/lower.h"

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "compile/broadcast_log.h"
#include "compile/evaluate.h"
#include "compile/hand_over.h"
#include "graph/explain.h"
#include "graph/op_def.h"
#include "graph/shape_context.h"

namespace graphmill::compile {
namespace {

// A tensor in the program, or the lack of one.
struct Binding {
  ir::Value value;
  const Node* variable = nullptr;  // Who has no value, if that is why there is none.
};

class SegmentLowerer final : public LowerContext {
 public:
  SegmentLowerer(const Plan& plan, const Segment& segment, std::span<const Tensor> inputs, SessionState& session)
      : plan_(plan), segment_(segment), inputs_(inputs), session_(session), builder_(program_) {
    program_.repeats = segment.repeats;
    values_.reserve(segment.tasks.size());
    program_.instructions.reserve(2 * segment.tasks.size());
  }

  // With a `failure`, stops at its node and throws it, explained.
  ir::Program lower(const Error* failure) {
    bind_inputs();
    for (const Task& task : segment_.tasks) {
      task_ = &task;
      bind_operands();
      try {
        if (failure != nullptr && task.kind == TaskKind::kLowered && task.node->id == failure->origin) {
          throw *failure;
        }
        task.kind == TaskKind::kMove ? lower_move() : lower_node();
      } catch (Error& error) {
        throw explain(std::move(error));
      }
    }
    bind_outputs();
    return std::move(program_);
  }

  void watch_with(Watcher watcher) {
    watcher_ = watcher;
    for (const Task& task : segment_.tasks) {
      for (const Operand& operand : task.operands) {
        used_values_.insert(operand.kind == Operand::Kind::kValue ? operand.id : kNone);
      }
    }
    for (const SegmentOutput& output : segment_.outputs) {
      used_values_.insert(output.value);
    }
    used_values_.erase(kNone);
  }

  const Node& node() const override { return *task_->node; }
  ir::Builder& builder() override { return builder_; }
  SessionState& session() override { return session_; }
  bool is_initialized(int i) const override { return static_cast<bool>(operands_[i].value); }

  ir::Value input(int i) override {
    if (!operands_[i].value) {
      fail_without_value(operands_[i].variable);
    }
    return operands_[i].value;
  }

  Tensor constant(int i) override {
    if (infos_[i].constant) {
      return infos_[i].constant;
    }
    expect(task_->operands[i].kind == Operand::Kind::kConstant, "a lowering takes the value of static inputs only");
    return task_->operands[i].constant;
  }

  const Dims& output_dims(int i) const override {
    expect(output_infos_[i].shape.is_full(), "a shape rule gives full shapes in a run");
    return output_infos_[i].shape.dims();
  }

  void assign(int i, ir::Value value) override {
    int variable = task_->operands[i].id;
    expect(value.dtype() == variable_dtype(*plan_.variables[variable]), "a variable keeps its dtype");
    versions_[{variable, task_->id}] = latest_[variable] = {value};
  }

 private:
  void bind_inputs() {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const SegmentInput& input = segment_.inputs[i];
      const Tensor& tensor = inputs_[i];
      ir::Value value = tensor ? builder_.input(tensor.dtype(), tensor.dims()) : builder_.input(DType::kBool, {0});
      if (input.is_invariant) {
        program_.invariant_inputs.push_back(static_cast<int>(i));
      }
      if (tensor && input.is_keyed) {
        value = builder_.constant(tensor.copied_to(nullptr));
      }
      Binding binding{tensor ? value : ir::Value(),
                      input.is_variable ? plan_.variables[input.index] : plan_.snapshot_sources[input.index]};
      if (input.is_variable) {
        versions_[{input.index, kNone}] = latest_[input.index] = binding;
      } else {
        values_[input.value] = binding;
      }
    }
  }

  Binding binding_of(const Operand& operand) {
    if (operand.kind == Operand::Kind::kConstant) {
      return {builder_.constant(operand.constant)};
    }
    if (operand.kind == Operand::Kind::kValue) {
      return values_.at(operand.id);
    }
    // A write that is not in this segment came before it.
    auto written = versions_.find({operand.id, operand.after});
    return written != versions_.end() ? written->second : versions_.at({operand.id, kNone});
  }

  void bind_operands() {
    builder_.origin = task_->node->id;
    operands_.clear();
    for (const Operand& operand : task_->operands) {
      operands_.push_back(binding_of(operand));
    }
  }

  Error explain(Error error) const {
    if (task_->kind == TaskKind::kMove) {
      error.origin = node().id;
      return error;
    }
    std::vector<Shape> shapes;
    for (const Binding& operand : operands_) {
      shapes.push_back(operand.value ? Shape(operand.value.dims()) : Shape::unknown());
    }
    return explained(std::move(error), node(), shapes);
  }

  void lower_move() {
    // A snapshot passes on the lack of a value, since its reader may be in a branch that is not taken.
    bool is_snapshot = task_->superseded_by != kNone;
    values_[task_->results[0]] = is_snapshot ? operands_[0] : Binding{input(0)};
  }

  TensorInfo info_of(int i) {
    const Operand& operand = task_->operands[i];
    const ArgDef& arg = *node().input_args[i];
    if (const Node* variable = operands_[i].variable;
        arg.access != VariableAccess::kNone && !is_initialized(i) && variable != nullptr) {
      return {variable_dtype(*variable), variable_shape(*variable)};
    }
    ir::Value value = input(i);
    TensorInfo info{value.dtype(), value.dims()};
    if (operand.is_static) {
      info.constant = evaluate_static(program_, value.id);
    } else if (arg.is_static) {
      info.ints = node().inputs[i].info().ints;
      info.constant = node().inputs[i].info().constant;
    }
    return info;
  }

  void apply_shape_rule() {
    infos_.clear();
    for (int i = 0; i < input_count(); ++i) {
      infos_.push_back(info_of(i));
    }
    std::vector<const TensorInfo*> pointers;
    for (const TensorInfo& info : infos_) {
      pointers.push_back(&info);
    }
    ShapeContext context(node(), std::move(pointers));
    if (node().def->shape) {
      node().def->shape(context);
    }
    output_infos_ = context.take_outputs();
    if (node().def->broadcasts && infos_.size() == 2) {
      BroadcastLog::note(node(), infos_[0].shape.dims(), infos_[1].shape.dims());
    }
  }

  void lower_node() {
    apply_shape_rule();
    for (int i = 0; i < input_count(); ++i) {
      if (node().input_args[i]->access == VariableAccess::kWrites) {  // Until the lowering assigns it, if it does.
        versions_[{task_->operands[i].id, task_->id}] = operands_[i];
      }
    }
    ir::Values results = node().def->lower(*this);
    size_t next = 0;
    for (size_t i = 0; i < task_->results.size(); ++i) {
      if (task_->results[i] == kNone) {
        continue;
      }
      expect(next < results.size(), "a lowering gives a value for each output");
      const ir::Instruction& result = builder_.at(results[next].id);
      expect(result.dtype == output_infos_[i].dtype, "a lowering gives the dtype that the schema promises");
      expect(output_infos_[i].shape.is_compatible_with(result.dims), "a lowering gives the shape that its rule does");
      values_[task_->results[i]] = {results[next++]};
    }
    if (watcher_ != nullptr) {
      watch_node();
    }
  }

  void watch_node() {
    ir::Values inputs;
    ir::Values results;
    ir::Values assigned;
    for (int i = 0; i < input_count(); ++i) {
      bool writes = node().input_args[i]->access == VariableAccess::kWrites;
      inputs.push_back(operands_[i].value);
      assigned.push_back(writes ? versions_.at({task_->operands[i].id, task_->id}).value : ir::Value());
    }
    for (int result : task_->results) {
      results.push_back(used_values_.contains(result) ? values_.at(result).value : ir::Value());
    }
    add_watch(builder_, watcher_, node(), inputs, results, assigned);
  }

  ir::ProgramOutput output_of(ir::Value value, int replaced) const {
    // A buffer of boxes is never overwritten, since a kernel does not count references.
    bool fits = value && replaced != kNone && inputs_[replaced] && inputs_[replaced].dims() == value.dims() &&
                !is_boxed(value.dtype());
    bool awaits_watcher = fits && watcher_ != nullptr && is_inexact(value.dtype());
    return {value.id, fits && !awaits_watcher ? replaced : kNone};
  }

  bool is_handed_over(ir::Value value) const {
    const auto* input = value ? program_.instructions[value.id].as<ir::Input>() : nullptr;
    return input != nullptr && can_hand_over(plan_, segment_, input->index, inputs_[input->index].byte_size());
  }

  void bind_outputs() {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (segment_.inputs[i].is_written) {
        ir::Value value = latest_.at(segment_.inputs[i].index).value;
        program_.outputs.push_back(output_of(value, is_handed_over(value) ? kNone : static_cast<int>(i)));
      }
    }
    for (const SegmentOutput& output : segment_.outputs) {
      program_.outputs.push_back(output_of(values_.at(output.value).value, output.replaces));
      program_.outputs.back().owns_elements = segment_.repeats;
    }
  }

  const Plan& plan_;
  const Segment& segment_;
  std::span<const Tensor> inputs_;
  SessionState& session_;
  ir::Program program_;
  ir::Builder builder_;
  std::unordered_map<int, Binding> values_;
  std::map<std::pair<int, int>, Binding> versions_;  // By variable and the task that wrote it.
  std::unordered_map<int, Binding> latest_;          // By variable.

  Watcher watcher_ = nullptr;
  std::unordered_set<int> used_values_;  // Only for the watcher.

  const Task* task_ = nullptr;
  std::vector<Binding> operands_;
  std::vector<TensorInfo> infos_;
  std::vector<TensorInfo> output_infos_;
};

// A segment's memory is allocated for all of its nodes at once, so the first with the largest result answers for it.
int origin_of_largest(const ir::Program& program) {
  int origin = kNoOrigin;
  int64_t largest = 0;
  for (const ir::Instruction& instruction : program.instructions) {
    if (!instruction.operands.empty() && instruction.size() > largest) {
      origin = instruction.origin;
      largest = instruction.size();
    }
  }
  return origin;
}

}  // namespace

ir::Program lower(const Plan& plan, const Segment& segment, std::span<const Tensor> inputs, SessionState& session,
                  Watcher watcher) {
  SegmentLowerer lowerer(plan, segment, inputs, session);
  if (watcher != nullptr) {
    lowerer.watch_with(watcher);
  }
  return lowerer.lower(nullptr);
}

Error explain_failure(Error error, const Plan& plan, const Segment& segment, std::span<const Tensor> inputs,
                      SessionState& session) {
  try {
    if (error.code == ErrorCode::kResourceExhausted && error.origin == kNoOrigin) {
      error.origin = origin_of_largest(lower(plan, segment, inputs, session));
    }
    SegmentLowerer(plan, segment, inputs, session).lower(&error);
  } catch (Error& with_shapes) {
    return std::move(with_shapes);
  }
  return error;
}

void fail_without_value(const Node* variable) {
  if (variable == nullptr) {
    invalid("one of its inputs has no value, because it comes from a branch that was not taken.");
  }
  Error error(ErrorCode::kFailedPrecondition,
              text("Attempting to use uninitialized value ", variable->name, ". Run its initializer first, as in ",
                   "sess.run(tf.global_variables_initializer()) once all variables exist.", creation_lines(*variable)),
              variable->id);
  error.is_explained = true;
  throw error;
}

}  // namespace graphmill::compile
