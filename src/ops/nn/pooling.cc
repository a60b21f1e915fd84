// The maximum and the mean of each window, their gradients, and the positions of the maxima.
#include "ops/array/array_rules.h"
#include "ops/nn/sliding.h"

namespace graphmill::ops {
namespace {

using Result = ir::WindowReduce::Result;

class Pooling {
 public:
  Pooling(const Node& node, const Dims& input, const Dims& ksize, const Dims& strides, bool is_building = false)
      : format_(node, static_cast<int>(input.size())), image_(format_.inward(input)) {
    Dims sizes = window_steps(format_, ksize, "ksize");
    Dims steps = window_steps(format_, strides, "strides");
    // Channels that are pooled are one more spatial axis.
    bool pools_channels = sizes.back() > 1 || steps.back() > 1;
    window_ = {.batch = image_[0], .channels = pools_channels ? 1 : image_.back()};
    for (size_t axis = 1; axis < image_.size() - (pools_channels ? 0 : 1); ++axis) {
      window_.axes.push_back({image_[axis], sizes[axis], steps[axis], 1});
    }
    place_windows(window_, node, format_, is_building);
    pooled_ = window_.output_dims(window_.channels);
    pooled_.resize(image_.size());
  }

  Dims output_dims() const { return format_.outward(pooled_); }

  Value pool(Result result, Value x) const { return outward(reduce_windows(result, window_, {inward(x)}), pooled_); }
  Value max_gradient(Value x, Value dy) const {
    return outward(reduce_windows(Result::kMaxGradient, window_, {inward(x), checked(dy)}), image_);
  }
  // Each pixel that is as good as equal to a window's maximum gets that window's whole gradient.
  Value tied_max_gradient(Value x, Value maxima, Value dy) const {
    constexpr double kTied = 1e-5;
    Dims by_window = {window_.batch, window_.volume(&ir::WindowAxis::count), 1, window_.channels};
    Value pixels = reshape(inward(x), {window_.batch, window_.volume(&ir::WindowAxis::extent), window_.channels});
    Value taps = tapped_pixels(*x.builder);
    Value is_tied = abs(gather(pixels, maximum(taps, 0), 1) - reshape(checked(maxima), by_window)) < kTied;
    Value shares = select(is_tied, reshape(checked(dy), by_window), 0);
    Value sums = scatter(Combiner::kAdd, zeros_of(x, pixels.dims()), taps, shares, 1, /*skips_negative=*/true);
    return outward(sums, image_);
  }
  Value mean_gradient(Value dy) const {
    return outward(reduce_windows(Result::kMeanGradient, window_, {checked(dy)}), image_);
  }
  // The elements of `values` that lie where the maxima of x do.
  Value at_maxima(Value x, Value values) const {
    return gather(reshape(inward(values), {values.size()}), pool(Result::kArgMax, x));
  }

  Value checked(Value dy) const {
    if (dy.dims() != output_dims()) {
      invalid("pooling gives the shape ", output_dims(), ", but its gradient has the shape ", dy.dims(), ".");
    }
    return inward(dy);
  }

 private:
  // [windows, taps]: the number of the pixel under each tap, or -1 on padding.
  Value tapped_pixels(ir::Builder& builder) const {
    Value taps = reshape(builder.iota(DType::kInt64, 1), {1, 1});
    for (const ir::WindowAxis& axis : window_.axes) {
      Value starts = reshape(builder.iota(DType::kInt64, axis.count), {axis.count, 1, 1});
      Value along = starts * static_cast<double>(axis.stride) - static_cast<double>(axis.before) +
                    builder.iota(DType::kInt64, axis.size);
      Value earlier = reshape(taps, {taps.dim(0), 1, taps.dim(1), 1});
      auto extent = static_cast<double>(axis.extent);
      Value is_padding = minimum(minimum(earlier, along), extent - 1 - along) < 0;
      Dims dims = {taps.dim(0) * axis.count, taps.dim(1) * axis.size};
      taps = reshape(select(is_padding, -1, earlier * extent + along), dims);
    }
    return taps;
  }

  Value inward(Value x) const { return format_.inward(x); }
  Value outward(Value x, const Dims& dims) const { return format_.outward(reshape(x, dims)); }

  ImageFormat format_;
  Dims image_;
  Dims pooled_;
  ir::Window window_;
};

// The V2 ops take ksize and strides as their last two inputs.
bool has_window_inputs(const Node& node) { return node.attrs.find("ksize") == nullptr; }

Pooling pooling_of(LowerContext& c, const Dims& input) {
  if (has_window_inputs(c.node())) {
    return {c.node(), input, c.ints(c.input_count() - 2), c.ints(c.input_count() - 1)};
  }
  return {c.node(), input, c.attr("ksize").as_ints(), c.attr("strides").as_ints()};
}

Shape pooled_shape(const ShapeContext& c, const Shape& input) {
  bool are_inputs = has_window_inputs(c.node());
  std::optional<Dims> ksize = are_inputs ? c.ints(c.input_count() - 2) : c.attr("ksize").as_ints();
  std::optional<Dims> strides = are_inputs ? c.ints(c.input_count() - 1) : c.attr("strides").as_ints();
  if (!ksize || !strides) {
    return Shape::unknown_of_rank(input.rank());
  }
  return Pooling(c.node(), input.dims(), *ksize, *strides, is_building(c)).output_dims();
}

// An op of the same family, over the same windows.
Output sibling(const GradContext& c, const std::string& type, Outputs inputs) {
  if (has_window_inputs(c.node())) {
    inputs.insert(inputs.end(), c.node().inputs.end() - 2, c.node().inputs.end());
  }
  return make(type, std::move(inputs),
              attrs_of(c.node(), {"ksize", "strides", "padding", "data_format", "include_batch_in_index"}));
}

constexpr const char* kWindowAttrs = "ksize: list(int), strides: list(int), padding: {'SAME', 'VALID'}, ";

// `suffix` is "V2" or nothing.
void add_max_pool(OpRegistry& ops, const std::string& stem, const std::string& suffix, int rank) {
  std::string gradient = stem + "Grad" + suffix;
  std::string second_gradient = stem + "GradGrad" + suffix;
  std::string window = (suffix.empty() ? text("; ", kWindowAttrs)
                                       : ", ksize: static int32, strides: static int32; padding: {'SAME', 'VALID'}, ") +
                       data_format_attr(rank - 2) + ") -> (output: T) where T: real = float32";
  ops.add({
      .name = stem + suffix,
      .schema = "(input: T" + window,
      .shape = [rank](ShapeContext& c) { c.output(0) = pooled_shape(c, c.require_rank(0, rank)); },
      .gradient = [gradient](GradContext& c) -> Gradients {
        return {sibling(c, gradient, {c.input(0), c.output(0), c.grad(0)})};
      },
      .lower = [](LowerContext& c) -> Values {
        return {pooling_of(c, c.input(0).dims()).pool(Result::kMax, c.input(0))};
      },
  });
  // Where the maxima lie does not change with the input.
  auto swaps_with = [](const std::string& other) {
    return [other](GradContext& c) -> Gradients {
      return {zeros_like(c.input(0)), zeros_like(c.input(1)), sibling(c, other, {c.input(0), c.input(1), c.grad(0)})};
    };
  };
  ops.add({
      .name = gradient,
      .schema = rank == 5 ? "(orig_input: TInput, orig_output: TInput, grad: T" + window + ", TInput: real = float32"
                          : "(orig_input: T, orig_output: T, grad: T" + window,
      .shape = [rank](ShapeContext& c) { c.output(0) = c.require_rank(0, rank); },
      .gradient = swaps_with(second_gradient),
      .lower = [rank](LowerContext& c) -> Values {
        Pooling pooling = pooling_of(c, c.input(0).dims());
        Value x = cast(c.input(0), c.output_dtype(0));
        // TensorFlow gives a tie to the first pixel of an image, but to all those of a volume.
        if (rank == 5 && is_floating(x.dtype()) && x.size() > 0) {
          return {pooling.tied_max_gradient(x, cast(c.input(1), x.dtype()), c.input(2))};
        }
        return {pooling.max_gradient(x, c.input(2))};
      },
  });
  ops.add({
      .name = second_gradient,
      .schema = "(orig_input: T, orig_output: T, grad: T" + window,
      .shape =
          [rank](ShapeContext& c) {
            c.require_same(0, 2);
            c.output(0) = pooled_shape(c, c.require_rank(0, rank));
          },
      .gradient = swaps_with(gradient),
      .lower = [](LowerContext& c) -> Values {
        return {pooling_of(c, c.input(0).dims()).at_maxima(c.input(0), c.input(2))};
      },
  });
}

void add_average_pool(OpRegistry& ops, const std::string& name, std::string_view input_name, int rank) {
  std::string window = text("; ", kWindowAttrs, data_format_attr(rank - 2), ") -> (output: T) where T: floating");
  ops.add({
      .name = name,
      .schema = text("(", input_name, ": T", window),
      .shape = [rank](ShapeContext& c) { c.output(0) = pooled_shape(c, c.require_rank(0, rank)); },
      .gradient = [name](GradContext& c) -> Gradients {
        return {sibling(c, name + "Grad", {shape_of(c.input(0)), c.grad(0)})};
      },
      .lower = [](LowerContext& c) -> Values {
        return {pooling_of(c, c.input(0).dims()).pool(Result::kMean, c.input(0))};
      },
  });
  ops.add({
      .name = name + "Grad",
      .schema = "(orig_input_shape: static int32, grad: T" + window,
      .shape =
          [rank](ShapeContext& c) {
            c.output(0) = require_compatible(c.as_shape(0), Shape::unknown_of_rank(rank),
                                             "orig_input_shape must hold an extent for each axis");
          },
      .gradient = [name](GradContext& c) -> Gradients {
        return {{}, sibling(c, name, {c.grad(0)})};
      },
      .lower = [](LowerContext& c) -> Values { return {pooling_of(c, c.output_dims(0)).mean_gradient(c.input(1))}; },
  });
}

// What to add to argmax for positions among the elements of the whole batch.
Value image_starts(LowerContext& c) {
  Value x = c.input(0);
  int64_t step = c.attr("include_batch_in_index").as_bool() || x.size() == 0 ? 0 : x.size() / x.dim(0);
  return reshape(c.builder().iota(DType::kInt64, x.dim(0)) * static_cast<double>(step), {x.dim(0), 1, 1, 1});
}

Value batch_positions(LowerContext& c) { return cast(c.input(2), DType::kInt64) + image_starts(c); }

void add_max_pool_with_argmax(OpRegistry& ops) {
  std::string window = text("; ", kWindowAttrs, "include_batch_in_index: bool = false) -> ");
  std::string gradient_schema =
      "(input: T, grad: T, argmax: Targmax" + window + "(output: T) where Targmax: index, T: real";
  auto swaps_with = [](const char* other) {
    return [other](GradContext& c) -> Gradients {
      return {{}, sibling(c, other, {c.input(0), c.grad(0), c.input(2)})};
    };
  };
  ops.add({
      .name = "MaxPoolWithArgmax",
      .schema = "(input: T" + window + "(output: T, argmax: Targmax) where Targmax: index = int64, T: real",
      .shape = [](ShapeContext& c) { c.output(0) = c.output(1) = pooled_shape(c, c.require_rank(0, 4)); },
      .gradient = [](GradContext& c) -> Gradients {
        return {sibling(c, "MaxPoolGradWithArgmax", {c.input(0), c.grad(0), c.output(1)})};
      },
      .lower = [](LowerContext& c) -> Values {
        Pooling pooling = pooling_of(c, c.input(0).dims());
        return {pooling.pool(Result::kMax, c.input(0)),
                cast(pooling.pool(Result::kArgMax, c.input(0)) - image_starts(c), c.output_dtype(1))};
      },
  });
  ops.add({
      .name = "MaxPoolGradWithArgmax",
      .schema = gradient_schema,
      .shape =
          [](ShapeContext& c) {
            c.require_same(1, 2);
            c.output(0) = c.require_rank(0, 4);
          },
      .gradient = swaps_with("MaxPoolGradGradWithArgmax"),
      .lower = [](LowerContext& c) -> Values {
        Value x = c.input(0);
        Value dy = pooling_of(c, x.dims()).checked(c.input(1));
        return {reshape(scatter(Combiner::kAdd, zeros_of(x, {x.size()}), batch_positions(c), dy), x.dims())};
      },
  });
  ops.add({
      .name = "MaxPoolGradGradWithArgmax",
      .schema = gradient_schema,
      .shape =
          [](ShapeContext& c) {
            c.require_same(0, 1);
            c.output(0) = require_compatible(c.input(2), pooled_shape(c, c.require_rank(0, 4)),
                                             "argmax must have the shape that pooling gives");
          },
      .gradient = swaps_with("MaxPoolGradWithArgmax"),
      .lower = [](LowerContext& c) -> Values {
        return {gather(reshape(c.input(1), {c.input(1).size()}), batch_positions(c))};
      },
  });
}

void add_ops(OpRegistry& ops) {
  add_max_pool(ops, "MaxPool", "", 4);
  add_max_pool(ops, "MaxPool", "V2", 4);
  add_max_pool(ops, "MaxPool3D", "", 5);
  add_average_pool(ops, "AvgPool", "value", 4);
  add_average_pool(ops, "AvgPool3D", "input", 5);
  add_max_pool_with_argmax(ops);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
