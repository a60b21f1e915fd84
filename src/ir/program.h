// The primitives that every op lowers to: a list of instructions in SSA form, with full shapes.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/philox.h"
#include "base/tensor.h"
#include "ir/fused_program.h"
#include "ir/window.h"

namespace graphmill::ir {

// Each primitive holds its parameters. Its comment starts with its operands. See also ir/window.h.

// (): the program's input number `index`.
struct Input {
  int index;
  bool operator==(const Input&) const = default;
};

// ()
struct Constant {
  Tensor tensor;
  bool operator==(const Constant& other) const { return tensor.has_same_bytes(other.tensor); }
};

// (): 0, 1, 2, ... as int32 or int64.
struct Iota {
  bool operator==(const Iota&) const = default;
};

// (x): a strided walk over the row-major elements of x. It moves no data unless a consumer needs it dense.
struct View {
  Layout layout;
  bool operator==(const View&) const = default;
};

// (a, ...): operands have the result's shape.
struct Map {
  Opcode opcode;
  bool operator==(const Map&) const = default;
};

// (x)
struct Reduce {
  Combiner combiner;
  AxisSplit split;
  bool operator==(const Reduce&) const = default;
};

// (x): the int64 position of the first smallest (kMin) or largest (kMax) element along the axis.
struct ArgReduce {
  Combiner combiner;
  AxisSplit split;
  bool operator==(const ArgReduce&) const = default;
};

// (x): running sums (kAdd) or products (kMul).
struct Scan {
  Combiner combiner;
  AxisSplit split;
  bool exclusive;
  bool reverse;
  bool operator==(const Scan&) const = default;
};

// (x): for each row, the int32 positions of its first `kept` elements in stable sorted order.
struct Sort {
  int64_t rows;
  int64_t extent;
  int64_t kept;
  bool descending;
  bool operator==(const Sort&) const = default;
};

// (a [..., m, k], b [..., k, n], total?) with equal batch extents. In a micro-batch, it may add to a total in place.
struct MatMul {
  bool operator==(const MatMul&) const = default;
};

// (x, indices): [outer, extent, inner] to [outer, indices, inner]. An index out of range raises InvalidArgument.
struct Gather {
  AxisSplit split;
  bool operator==(const Gather&) const = default;
};

// (base, indices, updates): base [outer, extent, inner] with updates [outer, indices, inner] combined into it in the
// order of the indices. All indices are checked before anything is written.
struct Scatter {
  Combiner combiner;
  AxisSplit split;
  bool skips_negative;
  bool operator==(const Scatter&) const = default;
};

// (base?, pieces...): copies each piece into its window of the result. Without a base the windows cover it all.
struct Assemble {
  bool has_base;
  std::vector<Layout> windows;
  bool operator==(const Assemble&) const = default;
};

// (): int32 words from the next blocks of a stream, which then moves on by `reserved_blocks`.
struct Philox {
  std::shared_ptr<PhiloxStream> stream;
  uint64_t reserved_blocks;
  bool operator==(const Philox&) const { return false; }  // An effect is never merged with its twin.
};

// Words a failed check, given the position of the element at fault and its value.
using CheckMessage = std::function<std::string(const Dims& position, const std::string& value)>;

// (holds, shown): raises InvalidArgument at the first false element of `holds`. It has no result.
struct Check {
  CheckMessage message;
  ErrorCode code;
  // If set, it is called with the memory of the operands, however many they are, and throws its own errors.
  std::function<void(void* const* operands)> own_test;
  bool operator==(const Check&) const { return false; }
};

// (values...): runs a body on a few rows of them at a time. Its results are its Parts.
struct MicroBatches {
  struct Plan;
  struct Argument {
    int64_t row_step = 0;   // In bytes. Every row sees all of an argument without one.
    int64_t sum_bytes = 0;  // Of a result that each thread adds up in a part of its own, starting from zeros.
  };

  std::shared_ptr<const Plan> plan;
  bool operator==(const MicroBatches&) const { return false; }
};

// (micro-batches): the next of their results.
struct Part {
  int replaces = -1;  // The position of an operand of theirs: the part starts as its copy, and then stands in for it.
  bool operator==(const Part&) const { return false; }
};

using Primitive = std::variant<Input, Constant, Iota, View, Map, Reduce, ArgReduce, Scan, Sort, MatMul, Convolution,
                               WindowReduce, Gather, Scatter, Assemble, Philox, Check, MicroBatches, Part>;

struct Instruction {
  Primitive primitive;
  std::vector<int> operands;
  DType dtype;
  Dims dims;
  int origin = kNoOrigin;

  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&primitive);
  }
  int64_t size() const { return element_count(dims); }
  // Whether it runs even if nothing uses its result.
  bool has_effect() const { return as<Philox>() != nullptr || as<Check>() != nullptr; }
};

struct ProgramOutput {
  int value;
  int overwrites = -1;         // The input, of the same dtype and shape, whose buffer must end up holding it.
  bool owns_elements = false;  // It may not share them with an input, a constant or another output.
};

struct Program {
  std::vector<Instruction> instructions;  // Operands come before their users.
  int input_count = 0;
  bool repeats = false;               // It runs on every iteration of a loop,
  std::vector<int> invariant_inputs;  // in which these do not change.
  std::vector<ProgramOutput> outputs;
};

struct MicroBatches::Plan {
  int64_t rows;
  int64_t batches;  // Shared evenly among the threads.
  int threads;
  double work = 0;             // In multiply-adds.
  bool keeps_weights = false;  // What every row shares is the same on every iteration of the loop around.
  // For rows / batches rows and, if that leaves some over, for one more. Their inputs are the arguments.
  std::vector<Program> bodies;
  std::vector<Argument> arguments;  // The operands, and then the Parts that replace none.
};

std::string primitive_name(const Primitive& primitive);
// One line per instruction, for tests and debugging.
std::string to_string(const Program& program);

}  // namespace graphmill::ir
