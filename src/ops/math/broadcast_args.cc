// The bookkeeping that undoes a broadcast in a gradient. It lowers to constants.
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

// The axes of the broadcast of s0 and s1 over which the gradient of `own`, which is one of them, is summed.
Dims summed_axes(const Dims& s0, const Dims& s1, const Dims& own) {
  Dims axes;
  if (s0 == s1) {
    return axes;
  }
  int rank = broadcast_shapes(s0, s1).rank();
  int added = rank - static_cast<int>(own.size());
  for (int axis = 0; axis < rank; ++axis) {
    if (axis < added || own[axis - added] == 1) {
      axes.push_back(axis);
    }
  }
  return axes;
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "BroadcastGradientArgs",
      .schema = "(s0: static T, s1: static T) -> (r0: T, r1: T) where T: index = int32",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 1);
            c.require_rank(1, 1);
            Shape s0 = c.as_shape(0);
            Shape s1 = c.as_shape(1);
            for (int i = 0; i < 2; ++i) {
              c.output(i) = {kUnknown};
              if (s0.is_full() && s1.is_full()) {
                Dims axes = summed_axes(s0.dims(), s1.dims(), i == 0 ? s0.dims() : s1.dims());
                c.output(i) = {static_cast<int64_t>(axes.size())};
                c.set_ints(i, {axes.begin(), axes.end()});
              }
            }
          },
      .gradient = no_gradient,
      .lower = [](LowerContext& c) -> Values {
        Dims s0 = c.ints(0);
        Dims s1 = c.ints(1);
        return {c.builder().ints(c.output_dtype(0), summed_axes(s0, s1, s0)),
                c.builder().ints(c.output_dtype(1), summed_axes(s0, s1, s1))};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
