#include "compile/access.h"

#include <algorithm>

#include "kernels/cpu/fused/micro_kernel.h"

namespace graphmill::compile {
namespace {

constexpr double kPicosecondsPerMultiplyAdd = 16;

double picoseconds_per_element(const ir::Instruction& instruction) {
  if (const auto* map = instruction.as<ir::Map>()) {
    return cpu::fused::map_cost({map->opcode, instruction.dtype, instruction.dtype});
  }
  if (instruction.as<ir::Sort>() != nullptr) {
    return 10000;
  }
  return instruction.as<ir::Philox>() != nullptr || instruction.as<ir::WindowReduce>() != nullptr ? 500 : 100;
}

}  // namespace

bool is_invariant(const ir::Program& program, int value) {
  const ir::Instruction& source = program.instructions[source_of(program, value)];
  if (const auto* input = source.as<ir::Input>()) {
    return std::ranges::find(program.invariant_inputs, input->index) != program.invariant_inputs.end();
  }
  return program.repeats && source.as<ir::Constant>() != nullptr;
}

double work_of(const ir::Program& program, int id) {
  const ir::Instruction& instruction = program.instructions[id];
  if (instruction.as<ir::MatMul>() != nullptr) {
    return static_cast<double>(instruction.size()) *
           static_cast<double>(program.instructions[instruction.operands[0]].dims.back());
  }
  if (const auto* convolution = instruction.as<ir::Convolution>()) {
    return convolution->multiply_adds();
  }
  if (const auto* batches = instruction.as<ir::MicroBatches>()) {
    return batches->plan->work;
  }
  int64_t size = instruction.as<ir::Part>() != nullptr || updates_base(instruction) ? 0 : instruction.size();
  // Of a gather's table and of a base, only the part that is used counts.
  bool skips_first = updates_base(instruction) || instruction.as<ir::Gather>() != nullptr;
  for (size_t operand = skips_first ? 1 : 0; operand < instruction.operands.size(); ++operand) {
    size = std::max(size, program.instructions[instruction.operands[operand]].size());
  }
  return picoseconds_per_element(instruction) / kPicosecondsPerMultiplyAdd * static_cast<double>(size);
}

std::vector<bool> writes_of(const ir::Program& program) {
  std::vector<bool> is_write(program.instructions.size());
  for (const ir::ProgramOutput& output : program.outputs) {
    if (output.overwrites < 0) {
      continue;
    }
    for (int id = source_of(program, output.value); is_computed(program.instructions[id]);) {
      is_write[id] = true;
      if (!updates_base(program.instructions[id])) {
        break;
      }
      id = source_of(program, program.instructions[id].operands[0]);
    }
  }
  return is_write;
}

}  // namespace graphmill::compile
