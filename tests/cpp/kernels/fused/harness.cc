#include "kernels/fused/harness.h"

namespace graphmill::cpu::fused_test {
namespace {

// Lies on both sides of each buffer. Its length keeps elements aligned, and vectors not.
const Bytes kGuard(72, 0xa5);
constexpr unsigned char kUnwritten = 0x5a;

}  // namespace

size_t Harness::add_buffer(const Bytes& contents) {
  Bytes& buffer = buffers_.emplace_back(kGuard);
  buffer.insert(buffer.end(), contents.begin(), contents.end());
  buffer.insert(buffer.end(), kGuard.begin(), kGuard.end());
  return buffers_.size() - 1;
}

int Harness::load(DType dtype, const Bytes& elements, const ir::Layout& layout) {
  ir::Layout walk = layout.collapsed();
  walk.offset = 0;
  program_.loads.push_back({dtype, walk});
  arguments_.push_back({add_buffer(elements), layout.offset * static_cast<int64_t>(dtype_size(dtype))});
  dtypes_.push_back(dtype);
  return static_cast<int>(dtypes_.size()) - 1;
}

int Harness::step(ir::Opcode opcode, DType dtype, std::array<int, 3> operands, int origin) {
  program_.steps.push_back({opcode, dtype, operands, origin});
  dtypes_.push_back(dtype);
  return static_cast<int>(dtypes_.size()) - 1;
}

int Harness::store(int value, int overwrites) {
  program_.stores.push_back({value, overwrites});
  if (overwrites >= 0) {
    arguments_.push_back(arguments_[overwrites]);
  } else {
    arguments_.push_back({add_buffer(Bytes(program_.size * dtype_size(dtypes_[value]), kUnwritten)), 0});
  }
  return static_cast<int>(program_.stores.size()) - 1;
}

int Harness::reduce(int value, ir::Combiner combiner, ir::AxisSplit split) {
  program_.reductions.push_back({value, combiner, split});
  arguments_.push_back({add_buffer(Bytes(split.outer * split.inner * dtype_size(dtypes_[value]), kUnwritten)), 0});
  return static_cast<int>(program_.stores.size() + program_.reductions.size()) - 1;
}

std::vector<void*> Harness::pointers() {
  std::vector<void*> result;
  result.reserve(arguments_.size());
  for (const Argument& argument : arguments_) {
    result.push_back(buffers_[argument.buffer].data() + kGuard.size() + argument.offset);
  }
  return result;
}

void Harness::run() { make_fused(program_)->run(pointers().data()); }

void Harness::run_ranges(const std::vector<int64_t>& boundaries) {
  auto kernel = make_fused(program_);
  for (size_t index = 1; index < boundaries.size(); ++index) {
    kernel->run_range(pointers().data(), boundaries[index - 1], boundaries[index]);
  }
}

Bytes Harness::result_bytes(int index) const {
  const Bytes& buffer = buffers_[arguments_[program_.loads.size() + index].buffer];
  auto begin = buffer.begin() + std::ssize(kGuard);
  auto end = buffer.end() - std::ssize(kGuard);
  EXPECT_EQ(Bytes(buffer.begin(), begin), kGuard);
  EXPECT_EQ(Bytes(end, buffer.end()), kGuard);
  return {begin, end};
}

Bytes apply(ir::Opcode opcode, DType operand, DType result, const std::vector<Bytes>& operands) {
  Harness harness(static_cast<int64_t>(operands[0].size() / dtype_size(operand)));
  for (const Bytes& elements : operands) {
    harness.load(operand, elements);
  }
  harness.store(harness.step(opcode, result, {0, 1}));
  harness.run();
  return harness.result_bytes(0);
}

}  // namespace graphmill::cpu::fused_test
