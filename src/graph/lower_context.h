// What a lowering sees. The shape rule has already passed on these full shapes.
#pragma once

#include "graph/node.h"
#include "graph/session_state.h"
#include "ir/builder.h"

namespace graphmill {

class LowerContext {
 public:
  virtual ~LowerContext() = default;

  virtual const Node& node() const = 0;
  const AttrValue& attr(std::string_view name) const { return node().attrs[name]; }
  int input_count() const { return static_cast<int>(node().inputs.size()); }
  virtual ir::Builder& builder() = 0;
  virtual SessionState& session() = 0;

  // For a `reads` or `writes` input, the variable's value now. Raises FailedPrecondition if it has none.
  virtual ir::Value input(int i) = 0;
  ir::Values inputs(int first, int count);
  // The value of a `static` input.
  virtual Tensor constant(int i) = 0;
  Dims ints(int i) { return constant(i).to_ints(); }
  int64_t int_scalar(int i);

  DType output_dtype(int i) const { return node().outputs[i].dtype; }
  virtual const Dims& output_dims(int i) const = 0;  // From the shape rule, which must have found them all.

  virtual bool is_initialized(int i) const = 0;
  // Gives the variable of a `writes` input its next value, in place where that is possible. A lowering returns no
  // value for its `ref` outputs.
  virtual void assign(int i, ir::Value value) = 0;
};

}  // namespace graphmill
