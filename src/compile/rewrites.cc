#include "compile/rewrites.h"

#include <array>
#include <cmath>
#include <optional>

#include "ir/views.h"

namespace graphmill::compile {
namespace {

using ir::Opcode;
using ir::Value;

// The one real number that every element of a value is, if that is known.
std::optional<double> splat_of(Value value) {
  const ir::Instruction& own = value.builder->at(value.id);
  const auto* view = own.as<ir::View>();
  const auto* constant = (view != nullptr ? value.builder->at(own.operands[0]) : own).as<ir::Constant>();
  if (constant == nullptr || is_boxed(own.dtype) || is_complex(own.dtype) ||
      !(view != nullptr ? view->layout.is_splat() : own.size() == 1)) {
    return std::nullopt;
  }
  return constant->tensor.double_at(view != nullptr ? view->layout.offset : 0);
}

Value times_one(Value a, Value b) {
  if (splat_of(a) == 1.0) {
    return b;
  }
  return splat_of(b) == 1.0 ? a : Value();
}

// For floats, x + 0 is not x: it turns -0 into +0.
Value plus_integer_zero(Value a, Value b) {
  if (splat_of(a) == 0.0) {
    return b;
  }
  return splat_of(b) == 0.0 ? a : Value();
}

// The gradient of x[t] is zeros with one slice set. Adding it to a running sum needs only that slice, which keeps the
// gradient of a loop over x linear in its length.
Value plus_one_slice(Value sum, Value term) {
  ir::Walk walk = walk_of(term);
  const ir::Instruction instruction = term.builder->at(walk.base.id);
  const auto* scatter = instruction.as<ir::Scatter>();
  if (scatter == nullptr || !walk.layout.is_contiguous() || term.size() != walk.base.size()) {
    return {};
  }
  Value zeros{term.builder, instruction.operands[0]};
  Value index{term.builder, instruction.operands[1]};
  bool sets_slice = scatter->combiner == ir::Combiner::kAdd || scatter->combiner == ir::Combiner::kReplace;
  if (!sets_slice || index.size() != 1 || splat_of(zeros) != 0.0) {
    return {};
  }
  ir::Instruction added = instruction;
  added.primitive = ir::Scatter{ir::Combiner::kAdd, scatter->split, scatter->skips_negative};
  added.operands[0] = reshape(sum, instruction.dims).id;
  return reshape(term.builder->add(std::move(added)), sum.dims());
}

Value over_power_of_two(Value a, Value b) {
  constexpr int kLargestSafeExponent = 100;
  std::optional<double> divisor = splat_of(b);
  if (divisor == 1.0) {
    return a;
  }
  int exponent = 0;
  bool has_exact_inverse = divisor && is_floating(a.dtype()) && std::abs(std::frexp(*divisor, &exponent)) == 0.5 &&
                           std::abs(exponent) < kLargestSafeExponent;
  return has_exact_inverse ? a * (1 / *divisor) : Value();
}

Value small_power(Value a, Value b) {
  std::optional<double> exponent = splat_of(b);
  if (exponent == 1.0) {
    return a;
  }
  if (exponent == 2.0 || exponent == 3.0) {
    return exponent == 2.0 ? a * a : a * a * a;
  }
  if (exponent == 4.0) {
    Value square = a * a;
    return square * square;
  }
  return exponent == -1.0 && is_floating(a.dtype()) ? 1.0 / a : Value();
}

Value settled_select(Value condition, Value if_true, Value if_false) {
  std::optional<double> choice = splat_of(condition);
  if (!choice) {
    return {};
  }
  return *choice != 0 ? if_true : if_false;
}

Value rewrite_map(Opcode opcode, const std::array<Value, 3>& x) {
  switch (opcode) {
    case Opcode::kMul: return times_one(x[0], x[1]);
    case Opcode::kAdd: return is_integer(x[0].dtype()) ? plus_integer_zero(x[0], x[1]) : plus_one_slice(x[0], x[1]);
    case Opcode::kAnd: return x[0].dtype() == DType::kBool ? times_one(x[0], x[1]) : Value();
    case Opcode::kDiv: return over_power_of_two(x[0], x[1]);
    case Opcode::kPow: return small_power(x[0], x[1]);
    case Opcode::kSelect: return settled_select(x[0], x[1], x[2]);
    default: return {};
  }
}

// Gathering with one known index is slicing.
Value constant_gather(const ir::Instruction& instruction, Value x, Value indices) {
  const ir::AxisSplit& split = instruction.as<ir::Gather>()->split;
  std::optional<double> index = indices.size() == 1 ? splat_of(indices) : std::nullopt;
  if (!index || *index < 0 || *index >= static_cast<double>(split.extent)) {
    return {};
  }
  Value rows = reshape(x, {split.outer, split.extent, split.inner});
  return reshape(slice_axis(rows, 1, static_cast<int64_t>(*index), 1), instruction.dims);
}

// A view that lies within one piece of a concatenation along the first axis is a view of that piece.
Value view_of_piece(const ir::Instruction& instruction, Value whole) {
  const ir::Instruction& source = whole.builder->at(whole.id);
  const auto* assemble = source.as<ir::Assemble>();
  ir::Layout layout = instruction.as<ir::View>()->layout;
  if (assemble == nullptr || assemble->has_base || !layout.is_contiguous()) {
    return {};
  }
  for (size_t i = 0; i < assemble->windows.size(); ++i) {
    const ir::Layout& window = assemble->windows[i];
    if (window.is_contiguous() && layout.offset >= window.offset &&
        layout.offset + layout.size() <= window.offset + window.size()) {
      layout.offset -= window.offset;
      return view(Value{whole.builder, source.operands[i]}, std::move(layout));
    }
  }
  return {};
}

}  // namespace

Value rewrite(ir::Builder& builder, const ir::Instruction& instruction) {
  std::array<Value, 3> operands;
  for (size_t i = 0; i < std::min(operands.size(), instruction.operands.size()); ++i) {
    operands[i] = {&builder, instruction.operands[i]};
  }
  if (const auto* map = instruction.as<ir::Map>()) {
    return rewrite_map(map->opcode, operands);
  }
  if (instruction.as<ir::Gather>() != nullptr) {
    return constant_gather(instruction, operands[0], operands[1]);
  }
  if (const auto* view = instruction.as<ir::View>()) {
    bool is_nested = builder.at(operands[0].id).as<ir::View>() != nullptr;
    return is_nested ? ir::view(operands[0], view->layout) : view_of_piece(instruction, operands[0]);
  }
  if (const auto* check = instruction.as<ir::Check>();
      check != nullptr && !check->own_test && splat_of(operands[0]) == 1.0) {
    return operands[0];
  }
  return {};
}

}  // namespace graphmill::compile
