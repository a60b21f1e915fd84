#include "kernels/cpu/native/registers.h"

#include <algorithm>
#include <numeric>

namespace graphmill::cpu::native {
namespace {

using Kind = Placement::Kind;

// With four chains side by side, a function's dependent multiply-adds no longer wait for each other.
constexpr int kMostUnroll = 4;
// Repetitions cannot overlap at all, so they need twice as many.
constexpr int kMostRepeatingUnroll = 8;

Kind kind_of(const VectorInstruction& instruction, const std::vector<Placement>& values) {
  if (instruction.is_store()) {
    return Kind::kStore;
  }
  if (instruction.op == VectorOp::kConstant) {
    return Kind::kConstant;
  }
  bool varies = instruction.is_load() || std::ranges::any_of(instruction.operands, [&](int operand) {
                  return operand != kNoOperand && values[operand].kind == Kind::kVarying;
                });
  return varies ? Kind::kVarying : Kind::kInvariant;
}

// By instruction: the last one that needs it, or -1.
std::vector<int> last_uses_of(const VectorProgram& program) {
  std::vector<int> last_uses(program.instructions.size(), -1);
  for (auto id = static_cast<int>(last_uses.size()) - 1; id >= 0; --id) {
    const VectorInstruction& instruction = program.instructions[id];
    last_uses[id] = instruction.is_store() ? id : last_uses[id];
    for (int operand : instruction.operands) {
      if (operand != kNoOperand && last_uses[id] >= 0) {
        last_uses[operand] = std::max(last_uses[operand], id);
      }
    }
  }
  return last_uses;
}

// What is loaded, and what takes its place, must last through all the repetitions. Loads therefore come first.
int reserve_for_repetitions(const VectorProgram& program, std::vector<int>& last_uses, RegisterPlan& plan) {
  auto end = static_cast<int>(last_uses.size());
  int places = 0;
  for (int id = 0; id < end; ++id) {
    const VectorInstruction& instruction = program.instructions[id];
    if (instruction.is_load()) {
      plan.values[id] = {Kind::kVarying, places++};
      last_uses[id] = end;
    } else if (instruction.is_store()) {
      last_uses[instruction.operands[0]] = end;
    }
  }
  return places;
}

void pin_most_used(RegisterPlan& plan, const std::vector<int>& uses_in_loop, int first_spare, int register_count) {
  std::vector<int> ids(plan.values.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::erase_if(ids, [&](int id) { return uses_in_loop[id] == 0 || plan.values[id].kind == Kind::kVarying; });
  std::ranges::stable_sort(ids, std::greater(), [&](int id) { return uses_in_loop[id]; });
  for (int i = 0; i < std::min<int>(static_cast<int>(ids.size()), register_count - first_spare); ++i) {
    plan.values[ids[i]].pinned = first_spare + i;
  }
}

}  // namespace

std::optional<RegisterPlan> plan_registers(const VectorProgram& program, int register_count) {
  std::vector<int> last_uses = last_uses_of(program);
  RegisterPlan plan{.values = std::vector<Placement>(last_uses.size())};
  std::vector<int> uses_in_loop(last_uses.size());
  std::vector<int> free_places;
  int places = program.repeats ? reserve_for_repetitions(program, last_uses, plan) : 0;
  for (int id = 0; id < static_cast<int>(last_uses.size()); ++id) {
    if (last_uses[id] < 0 || plan.values[id].kind != Kind::kUnused) {
      continue;
    }
    Placement& value = plan.values[id];
    value.kind = kind_of(program.instructions[id], plan.values);
    if (value.kind == Kind::kConstant || value.kind == Kind::kInvariant) {
      value.place = (value.kind == Kind::kConstant ? plan.constants : plan.invariants)++;
      continue;
    }
    for (int operand : program.instructions[id].operands) {
      if (operand == kNoOperand) {
        continue;
      }
      ++uses_in_loop[operand];
      if (plan.values[operand].kind == Kind::kVarying && last_uses[operand] == id) {
        free_places.push_back(plan.values[operand].place);
        last_uses[operand] = -1;  // It may be two of the operands.
      }
    }
    if (value.kind == Kind::kVarying) {
      value.place = free_places.empty() ? places++ : free_places.back();
      std::erase(free_places, value.place);
    }
  }
  if (places > register_count) {
    return std::nullopt;
  }
  places = std::max(places, 1);  // Invariants are computed in the first.
  plan.unroll = std::min(register_count / places, program.repeats ? kMostRepeatingUnroll : kMostUnroll);
  for (Placement& value : plan.values) {
    value.place *= value.kind == Kind::kVarying ? plan.unroll : 1;
  }
  pin_most_used(plan, uses_in_loop, places * plan.unroll, register_count);
  return plan;
}

}  // namespace graphmill::cpu::native
