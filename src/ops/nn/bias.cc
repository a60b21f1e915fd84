// Adding a vector along the channel axis.
#include "ops/nn/sliding.h"
#include "ops/other_names.h"

namespace graphmill::ops {
namespace {

bool has_channels_first(const Node& node) {
  const AttrValue* format = node.attrs.find("data_format");
  return format != nullptr && format->as_string() == "NCHW";
}

int channel_axis(const Node& node, int rank) { return has_channels_first(node) ? 1 : rank - 1; }

Shape require_channels(const ShapeContext& c) { return c.require_min_rank(0, has_channels_first(c.node()) ? 3 : 2); }

void bias_add_shape(ShapeContext& c) {
  const Shape value = require_channels(c);
  const int64_t biases = c.require_rank(1, 1)[0];
  if (!value.has_rank()) {
    c.output(0) = value;
    return;
  }
  const int axis = channel_axis(c.node(), value.rank());
  const std::optional<int64_t> channels = merge_extents(value[axis], biases);
  if (!channels) {
    invalid("value has ", value[axis], " channels on axis ", axis, " but bias has ", biases,
            " elements; the two must match.");
  }
  Dims dims = value.dims();
  dims[axis] = *channels;
  c.output(0) = dims;
}

Values lower_bias_add(LowerContext& c) {
  const Value value = c.input(0);
  Dims aligned(value.rank(), 1);
  aligned[channel_axis(c.node(), value.rank())] = c.input(1).size();
  return {value + reshape(c.input(1), aligned)};
}

Values lower_bias_add_grad(LowerContext& c) {
  const Value dy = c.input(0);
  Dims axes;
  for (int axis = 0; axis < dy.rank(); ++axis) {
    if (axis != channel_axis(c.node(), dy.rank())) {
      axes.push_back(axis);
    }
  }
  return {sum(dy, axes)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "BiasAdd",
      .schema = "(value: T, bias: T; data_format: {'NHWC', 'NCHW'} = 'NHWC') -> (output: T) where T: number",
      .shape = bias_add_shape,
      .gradient = [](GradContext& c) -> Gradients {
        const Output dy = c.grad(0);
        return {dy, make("BiasAddGrad", {dy}, attrs_of(c.node(), {"data_format"}))};
      },
      .lower = lower_bias_add,
  });
  add_like(ops, "BiasAdd", "BiasAddV1", "(value: T, bias: T) -> (output: T) where T: number");
  ops.add({
      .name = "BiasAddGrad",
      .schema = "(out_backprop: T; data_format: {'NHWC', 'NCHW'} = 'NHWC') -> (output: T) where T: number",
      .shape =
          [](ShapeContext& c) {
            const Shape dy = require_channels(c);
            c.output(0) = {dy.has_rank() ? dy[channel_axis(c.node(), dy.rank())] : kUnknown};
          },
      .gradient = [](GradContext& c) -> Gradients {
        return {make("BiasAdd", {zeros_like(c.input(0)), c.grad(0)}, {{"data_format", c.attr("data_format")}})};
      },
      .lower = lower_bias_add_grad,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
