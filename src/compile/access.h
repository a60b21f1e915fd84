// How an instruction reaches the elements of an operand.
#pragma once

#include "ir/program.h"

namespace graphmill::compile {

// The instruction whose buffer holds a value: the value itself, unless it is a view.
inline int source_of(const ir::Program& program, int value) {
  const ir::Instruction& instruction = program.instructions[value];
  return instruction.as<ir::View>() != nullptr ? instruction.operands[0] : value;
}

inline ir::Layout layout_of(const ir::Program& program, int value) {
  const ir::Instruction& instruction = program.instructions[value];
  const auto* view = instruction.as<ir::View>();
  return view != nullptr ? view->layout : ir::Layout::dense(instruction.dims);
}

inline bool is_contiguous(const ir::Program& program, int value) {
  const auto* view = program.instructions[value].as<ir::View>();
  return view == nullptr || view->layout.is_contiguous();
}

// Whether a value is all of its source's elements, in their order.
inline bool is_whole(const ir::Program& program, int value) {
  int source = source_of(program, value);
  return source == value ||
         (is_contiguous(program, value) && program.instructions[value].size() == program.instructions[source].size());
}

// Whether an instruction takes a kernel, unlike an input, a constant or a view.
inline bool is_computed(const ir::Instruction& instruction) {
  return instruction.as<ir::Input>() == nullptr && instruction.as<ir::Constant>() == nullptr &&
         instruction.as<ir::View>() == nullptr;
}

// Whether its kernel changes a buffer that starts out as operand 0.
inline bool updates_base(const ir::Instruction& instruction) {
  const auto* assemble = instruction.as<ir::Assemble>();
  return instruction.as<ir::Scatter>() != nullptr || (assemble != nullptr && assemble->has_base);
}

// Whether its kernel can run maps on each part of its result.
inline bool takes_epilogue(const ir::Instruction& instruction) {
  return instruction.as<ir::MatMul>() != nullptr || instruction.as<ir::Convolution>() != nullptr;
}

inline bool is_fusable(const ir::Instruction& instruction) {
  return instruction.as<ir::Map>() != nullptr || instruction.as<ir::Reduce>() != nullptr;
}

// Whether a value is the same on every iteration of the loop in which the program repeats.
bool is_invariant(const ir::Program& program, int value);

// Whether it can stop a run, other than by dividing by zero.
inline bool can_fail(const ir::Instruction& instruction) {
  return instruction.as<ir::Check>() != nullptr || instruction.as<ir::Gather>() != nullptr;
}

// Roughly how long an instruction takes, in multiply-adds.
double work_of(const ir::Program& program, int id);

// By instruction: whether it makes the next value of an overwritten input, or a base on which that is built.
std::vector<bool> writes_of(const ir::Program& program);

}  // namespace graphmill::compile
