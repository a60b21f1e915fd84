// Convolutions of 2 and 3 dimensions, plain and depthwise. Each is a triple of bilinear ops that differentiate into
// one another.
#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/nn/sliding.h"

namespace graphmill::ops {
namespace {

struct Family {
  const char* output;
  const char* input_gradient;
  const char* filter_gradient;
  int rank;
  bool is_depthwise;  // Its filter is [rows, columns, channels, multiplier].
  const char* own_attrs;
};

constexpr const char* kPaddings = "padding: {'SAME', 'VALID'}";
constexpr std::array<Family, 3> kFamilies = {{
    {"Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter", 4, false,
     "use_cudnn_on_gpu: bool = true, padding: {'SAME', 'VALID', 'EXPLICIT'}, explicit_paddings: list(int) = []"},
    {"Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2", 5, false, kPaddings},
    {"DepthwiseConv2dNative", "DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter", 4, true,
     kPaddings},
}};

Dims spatial_steps(const Node& node, const ImageFormat& format, const char* name) {
  Dims steps = window_steps(format, node.attrs[name].as_ints(), name);
  if (steps.back() != 1) {
    invalid(name, " must be 1 for the channels, but is ", node.attrs[name].as_ints(), ".");
  }
  return steps;
}

// The convolution of an input with a filter, as far as their extents are known.
class Geometry {
 public:
  Geometry(const Family& family, const Node& node, const Dims& input, const Dims& filter, bool is_building = false)
      : format_(node, family.rank), filter_(filter) {
    Dims image = format_.inward(input);
    Dims strides = spatial_steps(node, format_, "strides");
    Dims dilations = spatial_steps(node, format_, "dilations");
    window_ = {.batch = image[0], .channels = image.back()};
    for (int axis = 1; axis < family.rank - 1; ++axis) {
      window_.axes.push_back({image[axis], filter[axis - 1], strides[axis], dilations[axis]});
    }
    place_windows(window_, node, format_, is_building);
    int64_t& depth = filter_[family.rank - 2];
    check_channels(family, node, depth, is_building);
    if (family.is_depthwise) {
      filter_.back() = multiply_extents(*merge_extents(depth, window_.channels), filter_.back());
      depth = 1;
    }
  }

  Dims output_dims() const { return format_.outward(window_.output_dims(filter_.back())); }

  Value output(Value x, Value filter) const {
    return format_.outward(convolve(window_, format_.inward(x), reshape(filter, filter_)));
  }
  Value input_gradient(Value dy, Value filter) const {
    return format_.outward(convolve_input_gradient(window_, checked(dy), reshape(filter, filter_)));
  }
  Value filter_gradient(Value x, Value dy) const {
    return convolve_filter_gradient(window_, format_.inward(x), checked(dy), filter_[filter_.size() - 2]);
  }

 private:
  // TensorFlow builds a plain Conv2D whose channels could fall into groups, since only its GPU kernel runs that.
  void check_channels(const Family& family, const Node& node, int64_t depth, bool is_building) const {
    int64_t channels = window_.channels;
    if (channels == kUnknown || depth == kUnknown || channels == depth) {
      return;
    }
    std::string mismatch =
        text(node.type == family.input_gradient ? "the output" : "the input", " has ", channels, " channels on axis ",
             format_.axis(format_.rank() - 1), " but the filter expects ", depth, "; the two must match.");
    if (node.type != "Conv2D" || depth == 0 || channels == 0 || channels % depth != 0) {
      invalid(mismatch);
    }
    if (!is_building) {
      fail(ErrorCode::kUnimplemented, mismatch, " For a grouped convolution, split the input and convolve each part.");
    }
    bool is_dilated = std::ranges::max(node.attrs["dilations"].as_ints()) > 1;
    if (is_dilated || (filter_.back() != kUnknown && filter_.back() % (channels / depth) != 0)) {
      invalid(mismatch);
    }
  }

  // TensorFlow builds gradients and transposed convolutions that do not fit, and refuses only to run them.
  Value checked(Value dy) const {
    if (dy.dims() != output_dims()) {
      invalid("convolving the shape ", format_.outward(window_.input_dims()), " with this filter gives ", output_dims(),
              ", but out_backprop has the shape ", dy.dims(),
              ". In a transposed convolution, the first is output_shape and the last is the input.");
    }
    return format_.inward(dy);
  }

  ImageFormat format_;
  Dims filter_;  // As the primitive takes it.
  ir::Window window_;
};

Output sibling(const GradContext& c, const char* type, Outputs inputs) {
  return make(
      type, std::move(inputs),
      attrs_of(c.node(), {"strides", "use_cudnn_on_gpu", "padding", "explicit_paddings", "data_format", "dilations"}));
}

Gradient by_input(const Family& family, const GradContext& c, int input, Output filter, Output dy) {
  return c.needs(input) ? sibling(c, family.input_gradient, {shape_of(c.input(input)), filter, dy}) : Gradient();
}

Gradient by_filter(const Family& family, const GradContext& c, int filter, Output x, Output dy) {
  return c.needs(filter) ? sibling(c, family.filter_gradient, {x, shape_of(c.input(filter)), dy}) : Gradient();
}

Gradient by_output(const Family& family, const GradContext& c, Output x, Output filter) {
  return c.needs(2) ? sibling(c, family.output, {x, filter}) : Gradient();
}

// Input `sizes` holds the result's shape, and the other two are of the family's rank.
void gradient_shape(const Family& family, ShapeContext& c, int sizes) {
  c.require_rank(1 - sizes, family.rank);
  c.require_rank(2, family.rank);
  Shape given = c.as_shape(sizes);
  std::optional<Shape> shape = merge_shapes(given, Shape::unknown_of_rank(family.rank));
  if (!shape) {
    invalid(c.input_name(sizes), " must hold ", family.rank, " extents, but is ", given, ".");
  }
  c.output(0) = *shape;
}

std::string schema_of(const Family& family, std::string_view inputs) {
  return text("(", inputs, "; strides: list(int), ", family.own_attrs, ", ", data_format_attr(family.rank - 2),
              ", dilations: list(int) = ", Dims(family.rank, 1), ") -> (output: T) where T: floating");
}

OpDef output_op(const Family& family) {
  return {
      .name = family.output,
      .schema = schema_of(family, "input: T, filter: T"),
      .shape =
          [&family](ShapeContext& c) {
            Dims input = c.require_rank(0, family.rank).dims();
            Dims filter = c.require_rank(1, family.rank).dims();
            c.output(0) = Geometry(family, c.node(), input, filter, is_building(c)).output_dims();
          },
      .gradient = [&family](GradContext& c) -> Gradients {
        Output dy = c.grad(0);
        return {by_input(family, c, 0, c.input(1), dy), by_filter(family, c, 1, c.input(0), dy)};
      },
      .lower = [&family](LowerContext& c) -> Values {
        return {Geometry(family, c.node(), c.input(0).dims(), c.input(1).dims()).output(c.input(0), c.input(1))};
      },
  };
}

OpDef input_gradient_op(const Family& family) {
  return {
      .name = family.input_gradient,
      .schema = family.rank == 5 ? schema_of(family, "input_sizes: static Tshape, filter: T, out_backprop: T") +
                                       ", Tshape: index = int32"
                                 : schema_of(family, "input_sizes: static int32, filter: T, out_backprop: T"),
      .shape = [&family](ShapeContext& c) { gradient_shape(family, c, 0); },
      .gradient = [&family](GradContext& c) -> Gradients {
        Output dx = c.grad(0);
        return {{}, by_filter(family, c, 1, dx, c.input(2)), by_output(family, c, dx, c.input(1))};
      },
      .lower = [&family](LowerContext& c) -> Values {
        return {Geometry(family, c.node(), c.output_dims(0), c.input(1).dims()).input_gradient(c.input(2), c.input(1))};
      },
  };
}

OpDef filter_gradient_op(const Family& family) {
  return {
      .name = family.filter_gradient,
      .schema = schema_of(family, "input: T, filter_sizes: static int32, out_backprop: T"),
      .shape = [&family](ShapeContext& c) { gradient_shape(family, c, 1); },
      .gradient = [&family](GradContext& c) -> Gradients {
        Output dw = c.grad(0);
        return {by_input(family, c, 0, dw, c.input(2)), {}, by_output(family, c, c.input(0), dw)};
      },
      .lower = [&family](LowerContext& c) -> Values {
        Geometry geometry(family, c.node(), c.input(0).dims(), c.output_dims(0));
        return {reshape(geometry.filter_gradient(c.input(0), c.input(2)), c.output_dims(0))};
      },
  };
}

// The first 3-D gradients take the tensor that they are shaped like, rather than its shape.
OpDef shaped_like_input(OpDef def, std::string name, int input) {
  def.name = std::move(name);
  def.schema = text("(input: T, filter: T, out_backprop: T; strides: list(int), ", kPaddings,
                    ", dilations: list(int) = [1, 1, 1, 1, 1]) -> (output: T) where T: floating");
  def.shape = [input](ShapeContext& c) {
    for (int i = 0; i < c.input_count(); ++i) {
      c.require_rank(i, kFamilies[1].rank);
    }
    c.output(0) = c.input(input);
  };
  return def;
}

void add_ops(OpRegistry& ops) {
  ops.add(shaped_like_input(input_gradient_op(kFamilies[1]), "Conv3DBackpropInput", 0));
  ops.add(shaped_like_input(filter_gradient_op(kFamilies[1]), "Conv3DBackpropFilter", 1));
  for (const Family& family : kFamilies) {
    ops.add(output_op(family));
    ops.add(input_gradient_op(family));
    ops.add(filter_gradient_op(family));
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
