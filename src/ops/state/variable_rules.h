// What the reference and the resource form of an op on a variable share. The variable is input 0.
#pragma once

#include "ops/rules.h"

namespace graphmill::ops {

inline const Node& variable_of(const ShapeContext& c) { return *c.node().inputs[0].info().variable; }

// A handle's dtype says nothing of the value behind it, so the schema cannot check this.
inline void require_variable_dtype(const ShapeContext& c, DType dtype) {
  if (variable_dtype(variable_of(c)) != dtype) {
    invalid("variable '", variable_of(c).name, "' holds ", variable_dtype(variable_of(c)), ", not ", dtype, ".");
  }
}

// The reference form returns the variable, and the resource form nothing.
inline void set_reference_shape(ShapeContext& c, const Shape& shape) {
  if (c.output_count() > 0) {
    c.output(0) = shape;
  }
}

}  // namespace graphmill::ops
