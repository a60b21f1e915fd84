#include "ops/math/folding.h"

#include <algorithm>
#include <cmath>

namespace graphmill::ops {
namespace {

constexpr int64_t kMaxElements = 64;
constexpr int kLookBack = 3;  // Enough for a stack of slices of a shape. Longer chains pass through a folding op.
constexpr double kExactIntegers = 0x1p53;

bool is_known(const TensorInfo& info) {
  auto has_value = [](const std::optional<int64_t>& element) { return element.has_value(); };
  return info.constant || (info.ints && std::all_of(info.ints->begin(), info.ints->end(), has_value));
}

bool has_known_sources(const Node& node, int depth) {
  if (depth == 0 || node.def == nullptr || node.def->role == OpRole::kShapeQuery) {
    return true;
  }
  return std::all_of(node.inputs.begin(), node.inputs.end(), [depth](Output input) {
    return is_known(input.info()) && has_known_sources(*input.node, depth - 1);
  });
}

bool can_hold(DType dtype, double number) {
  switch (dtype) {
    case DType::kBool:
    case DType::kFloat64: return std::isfinite(number);
    case DType::kFloat32: return std::abs(number) < 0x1p127;
    case DType::kInt32: return std::abs(number) < 0x1p31;
    case DType::kInt64: return std::abs(number) < kExactIntegers;
    default: return false;
  }
}

}  // namespace

std::optional<Numbers> known_numbers(const ShapeContext& c, int input) {
  const Shape& shape = c.input(input);
  Output source = c.node().inputs[input];
  if (!is_known(source.info()) || !shape.is_full() || shape.rank() > 1 || shape.element_count() > kMaxElements ||
      !can_hold(c.dtype(input), 0) || !has_known_sources(*source.node, kLookBack)) {
    return std::nullopt;
  }
  Numbers numbers;
  if (const Tensor& value = c.constant(input)) {
    for (int64_t i = 0; i < value.size(); ++i) {
      numbers.push_back(value.double_at(i));
    }
  } else if (std::optional<Dims> ints = c.ints(input)) {
    numbers.assign(ints->begin(), ints->end());
  } else {
    return std::nullopt;
  }
  bool is_exact = std::all_of(numbers.begin(), numbers.end(), [&](double x) { return can_hold(c.dtype(input), x); });
  return is_exact ? std::optional(numbers) : std::nullopt;
}

void set_numbers(ShapeContext& c, const Numbers& numbers) {
  DType dtype = c.node().outputs[0].dtype;
  if (std::all_of(numbers.begin(), numbers.end(), [dtype](double x) { return can_hold(dtype, x); })) {
    c.set_constant(0, Tensor::of_doubles(dtype, c.output(0).dims(), numbers));
  }
}

ShapeRule folding_unary(UnaryFold fold) {
  return [fold](ShapeContext& c) {
    same_as_input(c);
    if (std::optional<Numbers> numbers = known_numbers(c, 0)) {
      std::transform(numbers->begin(), numbers->end(), numbers->begin(), fold);
      set_numbers(c, *numbers);
    }
  };
}

ShapeRule folding_binary(BinaryFold fold) {
  return [fold](ShapeContext& c) {
    broadcast_inputs(c);
    std::optional<Numbers> x = known_numbers(c, 0);
    std::optional<Numbers> y = x ? known_numbers(c, 1) : std::nullopt;
    if (!x || !y) {
      return;
    }
    Numbers results(c.output(0).element_count());
    for (size_t i = 0; i < results.size(); ++i) {
      results[i] = fold((*x)[i % x->size()], (*y)[i % y->size()]);
    }
    set_numbers(c, results);
  };
}

}  // namespace graphmill::ops
