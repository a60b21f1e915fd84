#include "kernels/cuda/expressions.h"

namespace graphmill::cuda {
namespace {

bool is_half(DType dtype) { return dtype == DType::kFloat16 || dtype == DType::kBFloat16; }

// The real number that an element stands for.
std::string read(const std::string& element, DType dtype) {
  if (is_half(dtype)) {
    return text("from_", dtype, "(", element, ")");
  }
  if (dtype == DType::kBool) {
    return text("u8(", element, " != 0)");
  }
  return is_complex(dtype) ? element + ".re" : element;
}

}  // namespace

std::string cast_expression(Launch& launch, const std::string& value, DType from, DType to) {
  if (from == to) {
    return value;
  }
  launch.include("casts.cuh");
  std::string type = launch.use(to);
  std::string number = is_complex(from) && is_complex(to) ? value : read(value, from);
  if (is_half(to)) {
    return text("to_", to, "(float(", number, "))");
  }
  if (to == DType::kBool) {
    return text("u8(", number, " != 0)");
  }
  return is_inexact(from) && !is_inexact(to) ? text("truncated<", type, ">(", number, ")")
                                             : text(type, "(", number, ")");
}

std::string combiner_expression(Launch& launch, ir::Combiner combiner, DType dtype) {
  DType wide = combiner == ir::Combiner::kReplace ? dtype : ir::compute_dtype(dtype);
  std::string result = text("op_", ir::combiner_name(combiner), "(", cast_expression(launch, "a", dtype, wide), ", ",
                            cast_expression(launch, "b", dtype, wide), ")");
  std::string type = launch.use(dtype);
  return text("[](", type, " a, ", type, " b) { return ", cast_expression(launch, result, wide, dtype), "; }");
}

std::string identity_expression(Launch& launch, ir::Combiner combiner, DType dtype) {
  std::string type = launch.use(dtype);
  switch (combiner) {
    case ir::Combiner::kAdd: return text(type, "(0)");
    case ir::Combiner::kMul: return text(type, "(1)");
    default: return text(combiner == ir::Combiner::kMin ? "highest<" : "lowest<", type, ">()");
  }
}

}  // namespace graphmill::cuda
