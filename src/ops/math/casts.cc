// Changes of dtype, and the parts of complex numbers.
#include "ops/math/elementwise.h"
#include "ops/math/folding.h"

namespace graphmill::ops {
namespace {

Values lower_cast(LowerContext& c) {
  Value x = c.input(0);
  DType to = c.output_dtype(0);
  if (x.dtype() == to) {
    return {x};
  }
  if (is_boxed(x.dtype()) || is_boxed(to)) {
    fail(ErrorCode::kUnimplemented, "Cast ", x.dtype(), " to ", to,
         " is not supported; only numbers and bools can be cast.");
  }
  bool narrows =
      is_inexact(x.dtype()) && is_inexact(to) && dtype_size(real_dtype(to)) < dtype_size(real_dtype(x.dtype()));
  if (narrows && c.attr("Truncate").as_bool()) {
    fail(ErrorCode::kUnimplemented, "a cast from ", x.dtype(), " to ", to, " rounds; Truncate is not supported.");
  }
  return {cast(x, to)};
}

void add_cast(OpRegistry& ops) {
  ops.add({
      .name = "Cast",
      .schema = "(x: SrcT; Truncate: bool = false) -> (y: DstT) where SrcT: any, DstT: any",
      .shape = folding_unary([](double x) { return x; }),
      .gradient = [](GradContext& c) -> Gradients {
        if (!is_inexact(c.input(0).dtype()) || !is_inexact(c.output(0).dtype())) {
          return {};
        }
        return {cast(c.grad(0), c.input(0).dtype())};
      },
      .lower = lower_cast,
  });
}

void require_matching_parts(DType whole, DType part) {
  if (real_dtype(whole) != part) {
    invalid("the parts of ", whole, " are ", real_dtype(whole), ", not ", part, ".");
  }
}

Value real_part(Value z) { return cast(z, real_dtype(z.dtype())); }
Value imaginary_part(Value z) { return map(Opcode::kImag, z); }

Output part_of(const char* type, Output z) { return make(type, {z}, {{"Tout", real_dtype(z.dtype())}}); }
Output complex_like(Output z, Output real, Output imag) { return make("Complex", {real, imag}, {{"Tout", z.dtype()}}); }

// An op from complex numbers z to real ones. Its gradient rule gets the real gradient dy as a complex number.
void add_part(OpRegistry& ops, const char* name, const char* arguments, Value (*formula)(Value z),
              Output (*gradient)(Output z, Output dy)) {
  ops.add({
      .name = name,
      .schema = text(arguments, " where T: complex = complex64, Tout: float32 | float64 = float32"),
      .shape =
          [](ShapeContext& c) {
            require_matching_parts(c.dtype(0), c.attr("Tout").as_dtype());
            same_as_input(c);
          },
      .gradient = [gradient](GradContext& c) -> Gradients {
        Output z = c.input(0);
        return {gradient(z, cast(c.grad(0), z.dtype()))};
      },
      .lower = [formula](LowerContext& c) -> Values { return {formula(c.input(0))}; },
  });
}

Output times_i(Output z) {
  DType part = real_dtype(z.dtype());
  return z * complex_like(z, scalar(part, 0), scalar(part, 1));
}

void add_complex(OpRegistry& ops) {
  ops.add({
      .name = "Complex",
      .schema = "(real: T, imag: T) -> (out: Tout) where T: float32 | float64 = float32, Tout: complex = complex64",
      .broadcasts = true,
      .shape =
          [](ShapeContext& c) {
            require_matching_parts(c.attr("Tout").as_dtype(), c.dtype(0));
            broadcast_inputs(c);
          },
      .gradient = [](GradContext& c) -> Gradients {
        Output dz = c.grad(0);
        return {part_of("Real", dz), part_of("Imag", dz)};
      },
      .lower = lower_to(Opcode::kComplex),
  });
  ops.add({
      .name = "Conj",
      .schema = "(input: T) -> (output: T) where T: complex = complex64",
      .shape = same_as_input,
      .gradient = [](GradContext& c) -> Gradients { return {conj(c.grad(0))}; },
      .lower = [](LowerContext& c) -> Values { return {conj(c.input(0))}; },
  });
  const char* arguments = "(input: T) -> (output: Tout)";
  add_part(ops, "Real", arguments, real_part, [](Output /*z*/, Output dy) { return dy; });
  add_part(ops, "Imag", arguments, imaginary_part, [](Output /*z*/, Output dy) { return times_i(dy); });
  add_part(
      ops, "Angle", arguments, [](Value z) { return map(Opcode::kAtan2, imaginary_part(z), real_part(z)); },
      [](Output z, Output dy) { return times_i(dy) / conj(z); });
  add_part(ops, "ComplexAbs", "(x: T) -> (y: Tout)", ir::abs,
           [](Output z, Output dy) { return binary("DivNoNan", dy * z, cast(part_of("ComplexAbs", z), z.dtype())); });
}

const OpFamily kCast(add_cast);
const OpFamily kComplex(add_complex);

}  // namespace
}  // namespace graphmill::ops
