#include "ir/builder.h"

#include <utility>

#include "ir/program.h"

namespace graphmill::ir {

DType Value::dtype() const { return builder->at(id).dtype; }
Dims Value::dims() const { return builder->at(id).dims; }
int Value::rank() const { return static_cast<int>(builder->at(id).dims.size()); }
int64_t Value::dim(int64_t axis) const { return builder->at(id).dims[normalize_axis(axis, rank())]; }
int64_t Value::size() const { return builder->at(id).size(); }

const Instruction& Builder::at(int id) const { return program_.instructions[id]; }

Value Builder::add(Instruction instruction) {
  // Kernels never see an empty result.
  bool is_empty = byte_count(instruction.dtype, instruction.dims) == 0;
  if (is_empty && !instruction.has_effect() && instruction.as<Input>() == nullptr) {
    instruction.primitive = Constant{Tensor(instruction.dtype, instruction.dims)};
    instruction.operands.clear();
  }
  instruction.origin = origin;
  program_.instructions.push_back(std::move(instruction));
  return {this, static_cast<int>(program_.instructions.size()) - 1};
}

Value Builder::input(DType dtype, Dims dims) {
  return add({Input{program_.input_count++}, {}, dtype, std::move(dims)});
}

Value Builder::constant(Tensor tensor) {
  DType dtype = tensor.dtype();
  Dims dims = tensor.dims();
  return add({Constant{std::move(tensor)}, {}, dtype, std::move(dims)});
}

Value Builder::full(DType dtype, const Dims& dims, double value) {
  return broadcast_to(constant(Tensor::scalar(dtype, value)), dims);
}

Value Builder::ints(DType dtype, const std::vector<int64_t>& values) {
  return constant(Tensor::of_ints(dtype, {static_cast<int64_t>(values.size())}, values));
}

Value Builder::iota(DType dtype, int64_t count) {
  return cast(add({Iota{}, {}, is_index(dtype) ? dtype : DType::kInt64, {count}}), dtype);
}

Value Builder::philox(std::shared_ptr<PhiloxStream> stream, int64_t count, uint64_t reserved_blocks) {
  return add({Philox{std::move(stream), reserved_blocks}, {}, DType::kInt32, {count}});
}

void check(Value holds, Value shown, CheckMessage message, ErrorCode code) {
  expect(holds.dtype() == DType::kBool, "a check's condition is bool");
  Dims dims = broadcast_shapes(holds.dims(), shown.dims()).dims();
  if (element_count(dims) > 0) {
    std::vector<int> operands = {broadcast_to(holds, dims).id, broadcast_to(shown, dims).id};
    holds.builder->add({Check{std::move(message), code}, std::move(operands), DType::kBool, {0}});
  }
}

}  // namespace graphmill::ir
