// Running sums and products.
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

// A scan along the node's axis that, like the node, includes or leaves out each element itself.
Output scan_like(const GradContext& c, const char* type, Output x, bool reverse) {
  return make(type, {x, c.input(1)}, {{"exclusive", c.attr("exclusive")}, {"reverse", reverse}});
}

// For each input element, the sum of `terms` over the results that it enters.
Output sum_over_users(const GradContext& c, Output terms) {
  return scan_like(c, "Cumsum", terms, !c.attr("reverse").as_bool());
}

// Dividing the results by an element takes it out of them, unless it is zero. A line's first zero is taken out by
// scanning again with a one in its place. Every result that a later zero enters is zero with or without it.
Gradients cumprod_gradient(GradContext& c) {
  Output x = conj(c.input(0));
  Output dy = c.grad(0);
  bool reverse = c.attr("reverse").as_bool();
  Output one = scalar(x.dtype(), 1);
  Output is_zero = equal(x, 0);
  Output zeros_so_far = make("Cumsum", {cast(is_zero, DType::kInt32), c.input(1)}, {{"reverse", reverse}});
  Output is_first_zero = make("LogicalAnd", {is_zero, equal(zeros_so_far, 1)});
  Output without_first_zero = scan_like(c, "Cumprod", make("SelectV2", {is_first_zero, one, x}), reverse);
  Output divided = sum_over_users(c, dy * conj(c.output(0))) / make("SelectV2", {is_zero, one, x});
  return {select(is_first_zero, sum_over_users(c, dy * without_first_zero), divided)};
}

void add_scan(OpRegistry& ops, const char* name, Combiner combiner, GradientRule gradient) {
  ops.add({
      .name = name,
      .schema = "(x: T, axis: static Tidx; exclusive: bool = false, reverse: bool = false) -> (out: T) "
                "where T: number, Tidx: index = int32",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 0);
            same_as_input(c);
          },
      .gradient = std::move(gradient),
      .lower = [combiner](LowerContext& c) -> Values {
        int axis = normalize_axis(c.int_scalar(1), c.input(0).rank());
        return {scan(combiner, c.input(0), axis, c.attr("exclusive").as_bool(), c.attr("reverse").as_bool())};
      },
  });
}

void add_ops(OpRegistry& ops) {
  add_scan(ops, "Cumsum", Combiner::kAdd, [](GradContext& c) -> Gradients { return {sum_over_users(c, c.grad(0))}; });
  add_scan(ops, "Cumprod", Combiner::kMul, cumprod_gradient);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
