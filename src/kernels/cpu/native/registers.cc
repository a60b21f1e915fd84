#include "kernels/cpu/native/registers.h"

#include <algorithm>
#include <numeric>

namespace graphmill::cpu::native {
namespace {

using Kind = Placement::Kind;

// With four chains side by side, a function's dependent multiply-adds no longer wait for each other.
constexpr int kMostUnroll = 4;
// Repetitions cannot overlap at all. A multiplication and an addition take six cycles, and two of each start on each.
constexpr int kMostRepeatingUnroll = 12;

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

struct Repetitions {
  int loads = 0;               // They have the first places.
  std::vector<int> successor;  // By instruction: the place of a load that it replaces in the next repetition, or -1.
};

// What is stored lasts to the end of a repetition, and a load that nothing replaces lasts through them all.
Repetitions reserve_for_repetitions(const VectorProgram& program, std::vector<int>& last_uses, RegisterPlan& plan) {
  auto end = static_cast<int>(last_uses.size());
  Repetitions repetitions{.successor = std::vector<int>(end, -1)};
  for (int id = 0; id < end; ++id) {
    const VectorInstruction& instruction = program.instructions[id];
    if (instruction.is_store()) {
      last_uses[instruction.operands[0]] = end;
    }
    if (!instruction.is_load()) {
      continue;
    }
    plan.values[id] = {Kind::kVarying, repetitions.loads++};
    auto store = std::ranges::find_if(program.instructions, [&](const VectorInstruction& other) {
      return other.is_store() && other.immediate == instruction.immediate;
    });
    if (store == program.instructions.end()) {
      last_uses[id] = end;
    } else {
      repetitions.successor[store->operands[0]] = plan.values[id].place;
    }
  }
  return repetitions;
}

// A value that is carried over goes straight into its load's place if that is free, and never into another load's.
std::optional<int> choose_place(const std::vector<int>& free_places, int loads, bool is_carried, int own_place) {
  if (std::ranges::count(free_places, own_place) > 0) {
    return own_place;
  }
  auto found =
      std::find_if(free_places.rbegin(), free_places.rend(), [&](int place) { return !is_carried || place >= loads; });
  return found == free_places.rend() ? std::nullopt : std::optional(*found);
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
  Repetitions repetitions = program.repeats ? reserve_for_repetitions(program, last_uses, plan) : Repetitions();
  int places = repetitions.loads;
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
      bool is_carried = last_uses[id] == std::ssize(last_uses);
      int own_place = is_carried ? repetitions.successor[id] : -1;
      std::optional<int> place = choose_place(free_places, repetitions.loads, is_carried, own_place);
      value.place = place ? *place : places++;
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
