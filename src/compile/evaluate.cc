#include "compile/evaluate.h"

#include <set>
#include <unordered_map>

#include "compile/access.h"
#include "compile/executable.h"

namespace graphmill::compile {
namespace {

constexpr int64_t kLongestShape = 256;

// The values and all that they are computed from.
std::set<int> needed_by(const ir::Program& program, const std::vector<int>& values) {
  std::set<int> needed;
  std::vector<int> pending = values;
  while (!pending.empty()) {
    int id = pending.back();
    pending.pop_back();
    if (needed.insert(id).second) {
      const std::vector<int>& operands = program.instructions[id].operands;
      pending.insert(pending.end(), operands.begin(), operands.end());
    }
  }
  return needed;
}

// The instructions that the values need, as a program of their own.
ir::Program cone_of(const ir::Program& program, const std::vector<int>& values) {
  std::unordered_map<int, int> new_ids;
  ir::Program cone;
  for (int id : needed_by(program, values)) {
    new_ids[id] = static_cast<int>(cone.instructions.size());
    ir::Instruction& instruction = cone.instructions.emplace_back(program.instructions[id]);
    expect(instruction.as<ir::Input>() == nullptr && !instruction.has_effect(),
           "a static input follows from constants");
    for (int& operand : instruction.operands) {
      operand = new_ids.at(operand);
    }
  }
  for (int value : values) {
    cone.outputs.push_back({new_ids.at(value)});
  }
  return cone;
}

}  // namespace

std::vector<Tensor> evaluate(ir::Program& program, const std::vector<int>& values) {
  Executable executable(cone_of(program, values), /*optimize=*/false);
  Workspace workspace;
  std::vector<Tensor> tensors(values.size());
  std::vector<Tensor*> outputs;
  for (Tensor& tensor : tensors) {
    outputs.push_back(&tensor);
  }
  Buffer kept;
  executable.run({}, outputs, workspace, kept, [] {});
  for (size_t i = 0; i < values.size(); ++i) {
    program.instructions[values[i]].primitive = ir::Constant{tensors[i]};
    program.instructions[values[i]].operands.clear();
  }
  return tensors;
}

Tensor evaluate_static(ir::Program& program, int value) {
  if (const auto* constant = program.instructions[value].as<ir::Constant>()) {
    return constant->tensor;
  }
  std::vector<int> values = {value};
  for (int id : needed_by(program, {value})) {
    const ir::Instruction& instruction = program.instructions[id];
    if (id != value && is_computed(instruction) && instruction.size() <= kLongestShape) {
      values.push_back(id);
    }
  }
  return evaluate(program, values)[0];
}

}  // namespace graphmill::compile
