// Greyscale dilation: the largest sum of pixel and filter entry in each window.
#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/nn/sliding.h"

namespace graphmill::ops {
namespace {

Shape dilated_shape(const ShapeContext& c) {
  Shape images = c.require_rank(0, 4);
  Shape filter = c.require_rank(1, 3);
  require_filter_depth(images[3], filter);
  if (filter[0] == 0 || filter[1] == 0) {
    invalid("the filter needs a positive height and width, but has shape ", filter, ".");
  }
  return planar_window(c.node(), images.dims(), filter[0], filter[1], is_building(c))
      .output_dims(*merge_extents(images[3], filter[2]));
}

class Taps {
 public:
  explicit Taps(LowerContext& c)
      : images_(c.input(0)),
        filter_(c.input(1)),
        window_(planar_window(c.node(), images_.dims(), filter_.dim(0), filter_.dim(1))) {}

  int64_t count() const { return window_.volume(&ir::WindowAxis::size); }

  // What one tap of each window sees of `pixels`, or `outside` where it lies on padding.
  Value under(Value pixels, int64_t tap, Value outside) const {
    Dims place = unravel(tap, window_.each(&ir::WindowAxis::size));
    Dims before(4, 0);
    Dims after(4, 0);
    Dims begin(4, 0);
    Dims steps(4, 1);
    for (int i = 0; i < 2; ++i) {
      const ir::WindowAxis& axis = window_.axes[i];
      before[i + 1] = axis.before;
      after[i + 1] = std::max<int64_t>((axis.count - 1) * axis.stride + axis.reach() - axis.before - axis.extent, 0);
      begin[i + 1] = place[i] * axis.dilation;
      steps[i + 1] = axis.stride;
    }
    return slice(pad(pixels, before, after, outside), begin, window_.output_dims(window_.channels), steps);
  }

  // Padding comes after the sum, which could otherwise wrap round.
  Value sums(int64_t tap) const {
    Value entry = slice_axis(reshape(filter_, {count(), window_.channels}), 0, tap, 1);
    return under(images_ + entry, tap, identity_of(Combiner::kMax, *images_.builder, images_.dtype()));
  }

 private:
  Value images_;
  Value filter_;
  ir::Window window_;
};

Values lower_dilation(LowerContext& c) {
  Taps taps(c);
  Value largest = taps.sums(0);
  for (int64_t tap = 1; tap < taps.count(); ++tap) {
    largest = maximum(largest, taps.sums(tap));
  }
  return {largest};
}

// Each window's gradient goes to the element of input `to` that gave its first maximum.
Values lower_gradient(LowerContext& c, int to) {
  Taps taps(c);
  Value target = c.input(to);
  Value offsets = c.builder().iota(DType::kInt64, target.size());
  auto offsets_of = [&](int64_t tap) {
    return to == 0 ? taps.under(reshape(offsets, target.dims()), tap, c.builder().full(DType::kInt64, {}, -1))
                   : slice_axis(offsets, 0, tap * target.dim(2), target.dim(2));
  };
  Value largest = taps.sums(0);
  Value winners = broadcast_to(offsets_of(0), largest.dims());
  for (int64_t tap = 1; tap < taps.count(); ++tap) {
    Value sums = taps.sums(tap);
    winners = select(sums > largest, offsets_of(tap), winners);
    largest = maximum(largest, sums);
  }
  Value totals =
      scatter(Combiner::kAdd, zeros_of(target, {target.size()}), winners, c.input(2), 0, /*skips_negative=*/true);
  return {reshape(totals, target.dims())};
}

constexpr const char* kAttrs = "; strides: list(int), rates: list(int), padding: {'SAME', 'VALID'}) -> (";

OpDef gradient_op(std::string name, const char* result, int to) {
  return {
      .name = std::move(name),
      .schema = text("(input: T, filter: T, out_backprop: T", kAttrs, result, ": T) where T: real"),
      .shape =
          [to](ShapeContext& c) {
            require_compatible(c.input(2), dilated_shape(c), "out_backprop must have the shape of the dilation");
            c.output(0) = c.input(to);
          },
      .lower = [to](LowerContext& c) { return lower_gradient(c, to); },
  };
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Dilation2D",
      .schema = text("(input: T, filter: T", kAttrs, "output: T) where T: real"),
      .shape = [](ShapeContext& c) { c.output(0) = dilated_shape(c); },
      .gradient = [](GradContext& c) -> Gradients {
        Outputs inputs = {c.input(0), c.input(1), c.grad(0)};
        Attrs attrs = attrs_of(c.node(), {"strides", "rates", "padding"});
        return {make("Dilation2DBackpropInput", inputs, attrs), make("Dilation2DBackpropFilter", inputs, attrs)};
      },
      .lower = lower_dilation,
  });
  ops.add(gradient_op("Dilation2DBackpropInput", "in_backprop", 0));
  ops.add(gradient_op("Dilation2DBackpropFilter", "filter_backprop", 1));
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
