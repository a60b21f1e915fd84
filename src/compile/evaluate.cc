#include "compile/evaluate.h"

#include <map>

#include "compile/executable.h"

namespace graphmill::compile {
namespace {

// The instructions that the values need, as a program of their own.
ir::Program cone_of(const ir::Program& program, const std::vector<int>& values) {
  std::map<int, int> new_ids;
  std::vector<int> pending = values;
  while (!pending.empty()) {
    int id = pending.back();
    pending.pop_back();
    if (new_ids.try_emplace(id, 0).second) {
      const std::vector<int>& operands = program.instructions[id].operands;
      pending.insert(pending.end(), operands.begin(), operands.end());
    }
  }
  ir::Program cone;
  for (auto& [id, new_id] : new_ids) {
    new_id = static_cast<int>(cone.instructions.size());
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
  if (values.size() == 1 && program.instructions[values[0]].as<ir::Constant>() != nullptr) {
    return {program.instructions[values[0]].as<ir::Constant>()->tensor};
  }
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

}  // namespace graphmill::compile
