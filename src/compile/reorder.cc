// Passes that only drop or move instructions.
#include <algorithm>

#include "compile/access.h"
#include "compile/passes.h"

namespace graphmill::compile {
namespace {

// Keeps the listed instructions, in that order.
void rearrange(ir::Program& program, const std::vector<int>& order) {
  std::vector<int> new_ids(program.instructions.size());
  std::vector<ir::Instruction> instructions;
  instructions.reserve(order.size());
  for (int id : order) {
    new_ids[id] = static_cast<int>(instructions.size());
    for (int& operand : instructions.emplace_back(std::move(program.instructions[id])).operands) {
      operand = new_ids[operand];
    }
  }
  for (ir::ProgramOutput& output : program.outputs) {
    output.value = output.value < 0 ? output.value : new_ids[output.value];
  }
  program.instructions = std::move(instructions);
}

enum class Turn : uint8_t { kFirst, kMiddle, kLast };

}  // namespace

void remove_dead_code(ir::Program& program) {
  std::vector<bool> is_live(program.instructions.size());
  for (const ir::ProgramOutput& output : program.outputs) {
    if (output.value >= 0) {
      is_live[output.value] = true;
    }
  }
  std::vector<int> order;
  for (auto id = static_cast<int>(program.instructions.size()) - 1; id >= 0; --id) {
    const ir::Instruction& instruction = program.instructions[id];
    if (is_live[id] || instruction.has_effect() || instruction.as<ir::Input>() != nullptr) {
      order.push_back(id);
      for (int operand : instruction.operands) {
        is_live[operand] = true;
      }
    }
  }
  if (order.size() < program.instructions.size()) {
    std::reverse(order.begin(), order.end());
    rearrange(program, order);
  }
}

void delay_writes(ir::Program& program) {
  if (std::ranges::none_of(program.outputs, [](const ir::ProgramOutput& output) { return output.overwrites >= 0; })) {
    return;
  }
  std::vector<bool> is_write = writes_of(program);
  std::vector<Turn> turns(program.instructions.size(), Turn::kFirst);
  std::vector<int> order;
  for (size_t id = 0; id < turns.size(); ++id) {
    const ir::Instruction& instruction = program.instructions[id];
    if (is_write[id] && instruction.as<ir::Part>() == nullptr) {  // A part stays with its micro-batches.
      turns[id] = Turn::kLast;
    } else if (is_computed(instruction) && instruction.size() != 1) {
      turns[id] = Turn::kMiddle;
    }
    for (int operand : instruction.operands) {
      turns[id] = std::max(turns[id], turns[operand]);
    }
    order.push_back(static_cast<int>(id));
  }
  std::stable_sort(order.begin(), order.end(), [&turns](int a, int b) { return turns[a] < turns[b]; });
  rearrange(program, order);
}

}  // namespace graphmill::compile
