#include "ir/opcode.h"

#include <array>

namespace graphmill::ir {

int operand_count(Opcode opcode) {
  if (opcode == Opcode::kSelect) {
    return 3;
  }
  return opcode <= Opcode::kNot ? 1 : 2;
}

std::string_view opcode_name(Opcode opcode) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"cast",  "neg",     "abs",        "sign",        "sqrt",      "rsqrt",     "exp",       "expm1",      "log",
       "log1p", "tanh",    "sigmoid",    "sin",         "cos",       "tan",       "asin",      "acos",       "atan",
       "sinh",  "cosh",    "asinh",      "acosh",       "atanh",     "erf",       "erfc",      "lgamma",     "digamma",
       "floor", "ceil",    "round",      "imag",        "not",       "and",       "or",        "xor",        "add",
       "sub",   "mul",     "div",        "pow",         "floor_div", "floor_mod", "trunc_mod", "min",        "max",
       "atan2", "complex", "shift_left", "shift_right", "equal",     "not_equal", "less",      "less_equal", "select"});
  static_assert(kNames.size() == static_cast<size_t>(Opcode::kSelect) + 1);
  return kNames[static_cast<size_t>(opcode)];
}

std::string_view combiner_name(Combiner combiner) {
  static constexpr auto kNames = std::to_array<std::string_view>({"add", "mul", "min", "max", "replace", "sub", "div"});
  return kNames[static_cast<size_t>(combiner)];
}

DType compute_dtype(DType dtype) {
  switch (dtype) {
    case DType::kFloat16:
    case DType::kBFloat16: return DType::kFloat32;
    case DType::kInt8:
    case DType::kInt16:
    case DType::kUInt8:
    case DType::kUInt16:
    case DType::kQInt8:
    case DType::kQUInt8:
    case DType::kQInt16:
    case DType::kQUInt16:
    case DType::kQInt32: return DType::kInt32;
    case DType::kUInt32: return DType::kInt64;
    default: return dtype;
  }
}

}  // namespace graphmill::ir
