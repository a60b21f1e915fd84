// Replaces each chosen stage by one MicroBatches instruction, whose body is the stage for a few rows.
#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "compile/access.h"
#include "compile/batch_sizes.h"
#include "compile/passes.h"

namespace graphmill::compile {
namespace {

constexpr int kNone = -1;
constexpr int64_t kCacheLineBytes = 64;
// Up to here the threads' sums are added by maps, which fuse with the update that uses them.
constexpr int kMostMappedThreads = 4;

int append(ir::Program& program, ir::Instruction instruction) {
  program.instructions.push_back(std::move(instruction));
  return static_cast<int>(program.instructions.size()) - 1;
}

int append_view(ir::Program& program, int source, const ir::Layout& layout) {
  const ir::Instruction& viewed = program.instructions[source];
  return append(program, {ir::View{layout}, {source}, viewed.dtype, layout.dims, viewed.origin});
}

class BodyBuilder {
 public:
  BodyBuilder(const ir::Program& program, const BatchStage& stage, int64_t count)
      : program_(program), stage_(stage), count_(count) {
    body.repeats = true;
    for (const BatchStage::Member& member : stage.members) {
      add_member(member);
    }
    // Results come after all the operands, as they do among the kernel's arguments.
    for (const BatchStage::Member& member : stage.members) {
      if (member.escapes) {
        add_result(member);
      }
    }
  }

  ir::Program body;
  std::vector<int> operands;       // Values of the outer program, one for each input before the results.
  std::vector<int64_t> row_steps;  // In bytes, for each of those.
  std::vector<int> replaced;       // For each result, as in ir::Part.

 private:
  int view_of(int operand, const RowAccess& access) {
    ir::Layout layout = access.first_rows(count_);
    int source = source_of(program_, operand);
    if (auto member = new_ids_.find(source); member != new_ids_.end()) {
      return append_view(body, member->second, layout);
    }
    DType dtype = program_.instructions[operand].dtype;
    int64_t offset = std::exchange(layout.offset, 0);
    auto [entry, is_new] = inputs_.try_emplace({source, offset, access.step()});
    if (is_new) {
      if (access.step() == 0) {
        body.invariant_inputs.push_back(body.input_count);
      }
      int64_t size = access.stays_in_row(program_.instructions[source].size()) ? access.step() * count_ : layout.size();
      entry->second = append(body, {ir::Input{body.input_count++}, {}, dtype, {size}});
      has_own_rows_.push_back(offset == 0);
      operands.push_back(operand);
      row_steps.push_back(access.step() * static_cast<int64_t>(dtype_size(dtype)));
    }
    if (!access.stays_in_row(program_.instructions[source].size())) {
      has_own_rows_[body.instructions[entry->second].as<ir::Input>()->index] = false;
    }
    return append_view(body, entry->second, layout);
  }

  void add_member(const BatchStage::Member& member) {
    ir::Instruction instruction = for_some_rows(program_.instructions[member.id], member.split, stage_.rows, count_);
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      instruction.operands[i] = view_of(instruction.operands[i], member.split.operands[i]);
    }
    if (member.split.is_sum) {
      int total = totals_[member.id] = append(body, {ir::Input{}, {}, instruction.dtype, instruction.dims});
      if (instruction.as<ir::MatMul>() != nullptr && is_floating(instruction.dtype)) {
        instruction.operands.push_back(total);
      } else {
        instruction.operands = {total, append(body, instruction)};
        instruction.primitive = ir::Map{ir::Opcode::kAdd};
      }
    }
    new_ids_[member.id] = append(body, std::move(instruction));
  }

  // The operand whose next value a member is, if the body has it as one input, row for row.
  int operand_replaced_by(int member) const {
    auto output = std::ranges::find_if(program_.outputs, [&](const ir::ProgramOutput& candidate) {
      return candidate.overwrites >= 0 && source_of(program_, candidate.value) == member;
    });
    int found = kNone;
    for (int position = 0; output != program_.outputs.end() && position < std::ssize(operands); ++position) {
      const ir::Instruction& source = program_.instructions[source_of(program_, operands[position])];
      if (source.as<ir::Input>() != nullptr && source.as<ir::Input>()->index == output->overwrites) {
        if (found != kNone || !has_own_rows_[position]) {
          return kNone;
        }
        found = position;
      }
    }
    return found;
  }

  void add_result(const BatchStage::Member& member) {
    int value = new_ids_.at(member.id);
    int input = replaced.emplace_back(operand_replaced_by(member.id));
    if (input == kNone) {
      input = body.input_count++;
      const ir::Instruction& result = body.instructions[value];
      int id = member.split.is_sum ? totals_.at(member.id) : append(body, {ir::Input{}, {}, result.dtype, result.dims});
      body.instructions[id].primitive = ir::Input{input};
    }
    body.outputs.push_back({value, input});
  }

  const ir::Program& program_;
  const BatchStage& stage_;
  int64_t count_;
  std::unordered_map<int, int> new_ids_;
  std::map<std::tuple<int, int64_t, int64_t>, int> inputs_;  // By source, offset and step.
  std::vector<bool> has_own_rows_;       // By input: whether it starts a row of its source, and no view leaves that.
  std::unordered_map<int, int> totals_;  // By member that is a sum: the input that it adds to.
};

class Rewriter {
 public:
  Rewriter(const ir::Program& program, const std::vector<BatchedStage>& stages, int threads)
      : old_(program), stages_(stages), threads_(threads), new_ids_(program.instructions.size(), kNone) {}

  ir::Program rewrite() && {
    new_ = {.input_count = old_.input_count, .repeats = old_.repeats, .invariant_inputs = old_.invariant_inputs};
    std::vector<std::vector<int>> turns = turns_between_stages();
    for (size_t turn = 0; turn < turns.size(); ++turn) {
      for (int id : turns[turn]) {
        ir::Instruction instruction = old_.instructions[id];
        instruction.operands = renumbered(instruction.operands);
        new_ids_[id] = append(new_, std::move(instruction));
      }
      if (turn < stages_.size()) {
        add_stage(stages_[turn]);
      }
    }
    for (ir::ProgramOutput output : old_.outputs) {
      output.value = output.value < 0 ? output.value : new_ids_[output.value];
      new_.outputs.push_back(output);
    }
    return std::move(new_);
  }

 private:
  std::vector<int> renumbered(std::vector<int> ids) const {
    std::ranges::transform(ids, ids.begin(), [this](int id) { return new_ids_[id]; });
    return ids;
  }

  // Every other instruction runs just after the last stage that it needs, unless only that stage needs it.
  std::vector<std::vector<int>> turns_between_stages() const {
    std::vector<int> turn_of(old_.instructions.size(), 0);
    std::vector<bool> is_member(turn_of.size());
    std::vector<bool> is_hidden(turn_of.size());
    for (size_t stage = 0; stage < stages_.size(); ++stage) {
      for (const BatchStage::Member& member : stages_[stage].stage.members) {
        turn_of[member.id] = static_cast<int>(stage) + 1;
        is_member[member.id] = true;
        is_hidden[member.id] = !member.escapes;
      }
    }
    std::vector<std::vector<int>> turns(stages_.size() + 1);
    for (int id = 0; id < static_cast<int>(turn_of.size()); ++id) {
      if (is_member[id] || is_hidden[source_of(old_, id)]) {
        continue;
      }
      for (int operand : old_.instructions[id].operands) {
        turn_of[id] = std::max(turn_of[id], turn_of[operand]);
      }
      turns[turn_of[id]].push_back(id);
    }
    return turns;
  }

  // In elements: threads' sums lie whole cache lines apart.
  static int64_t thread_step(const ir::Instruction& sum) {
    auto line = static_cast<int64_t>(kCacheLineBytes / dtype_size(sum.dtype));
    return (sum.size() + line - 1) / line * line;
  }

  void add_stage(const BatchedStage& batched) {
    const auto& [stage, batches] = batched;
    auto plan = std::make_shared<ir::MicroBatches::Plan>();
    *plan = {.rows = stage.rows, .batches = batches, .threads = threads_};
    BodyBuilder builder(old_, stage, stage.rows / batches);
    plan->bodies.push_back(std::move(builder.body));
    if (stage.rows % batches != 0) {
      plan->bodies.push_back(BodyBuilder(old_, stage, stage.rows / batches + 1).body);
    }
    plan->keeps_weights = old_.repeats;
    for (int64_t step : builder.row_steps) {
      plan->arguments.push_back({.row_step = step});
    }
    int origin = old_.instructions[stage.members[0].id].origin;
    int call = append(new_, {ir::MicroBatches{plan}, renumbered(builder.operands), DType::kBool, {0}, origin});
    auto replaced = builder.replaced.begin();
    for (const BatchStage::Member& member : stage.members) {
      plan->work += work_of(old_, member.id);
      plan->keeps_weights = plan->keeps_weights && !has_changing_weights(member);
      if (member.escapes) {
        new_ids_[member.id] = add_part(call, member, *replaced++, *plan);
      }
    }
    for (const BatchStage::Member& member : stage.members) {
      if (member.escapes && member.split.is_sum && threads_ > 1) {
        new_ids_[member.id] = add_total(new_ids_[member.id], old_.instructions[member.id]);
      }
    }
  }

  bool has_changing_weights(const BatchStage::Member& member) const {
    const ir::Instruction& instruction = old_.instructions[member.id];
    return instruction.as<ir::MatMul>() != nullptr && member.split.operands[1].step() == 0 &&
           !is_invariant(old_, instruction.operands[1]);
  }

  int add_part(int call, const BatchStage::Member& member, int replaces, ir::MicroBatches::Plan& plan) {
    const ir::Instruction& value = old_.instructions[member.id];
    auto width = static_cast<int64_t>(dtype_size(value.dtype));
    Dims dims = value.dims;
    if (replaces != kNone) {
      return append(new_, {ir::Part{replaces}, {call}, value.dtype, dims, value.origin});
    }
    if (!member.split.is_sum) {
      plan.arguments.push_back({.row_step = value.size() / plan.rows * width});
    } else if (threads_ == 1) {
      plan.arguments.push_back({.sum_bytes = value.size() * width});
    } else {
      plan.arguments.push_back({.sum_bytes = thread_step(value) * width});
      dims = {threads_, thread_step(value)};
    }
    return append(new_, {ir::Part{}, {call}, value.dtype, dims, value.origin});
  }

  int add_total(int sums, const ir::Instruction& value) {
    auto add = [&](ir::Primitive primitive, std::vector<int> operands) {
      return append(new_, {std::move(primitive), std::move(operands), value.dtype, value.dims, value.origin});
    };
    if (threads_ > kMostMappedThreads) {
      int all = append_view(new_, sums, {{threads_, value.size()}, {thread_step(value), 1}});
      return add(ir::Reduce{ir::Combiner::kAdd, {1, threads_, value.size()}}, {all});
    }
    ir::Layout layout = ir::Layout::dense(value.dims);
    int total = append_view(new_, sums, layout);
    for (int thread = 1; thread < threads_; ++thread) {
      layout.offset += thread_step(value);
      total = add(ir::Map{ir::Opcode::kAdd}, {total, append_view(new_, sums, layout)});
    }
    return total;
  }

  const ir::Program& old_;
  const std::vector<BatchedStage>& stages_;
  int threads_;
  ir::Program new_;
  std::vector<int> new_ids_;
};

}  // namespace

void form_micro_batches(ir::Program& program, int threads) {
  std::vector<BatchedStage> stages = choose_micro_batches(program, threads);
  if (!stages.empty()) {
    program = Rewriter(program, stages, threads).rewrite();
    remove_dead_code(program);
  }
}

}  // namespace graphmill::compile
