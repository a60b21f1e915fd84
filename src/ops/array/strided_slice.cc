// The ops behind Python's subscripts: reading a strided slice, its gradient, and assigning to one.
//
// All take begin, end and strides as inputs 1 to 3. Plans are not specialised on a begin or end that comes from data:
// an index is gathered or scattered, and so is a range whose size the written piece tells. Reading a range whose start
// comes from data gives a size that only the run knows, which is a host kernel's job.
#include <algorithm>

#include "ops/array/subscript.h"
#include "ops/array/window.h"

namespace graphmill::ops {
namespace {

constexpr int kBegin = 1;
constexpr int kEnd = 2;
constexpr int kStrides = 3;
constexpr int kPiece = 4;

int64_t subscript_length(const Shape& begin, const Shape& end, const Shape& strides) {
  Shape length = require_compatible(begin, {kUnknown}, "begin must be a vector");
  length = require_compatible(end, length, "end must be a vector as long as begin");
  length = require_compatible(strides, length, "strides must be a vector as long as begin and end");
  return Shape::unknown_of_rank(length[0]).rank();
}

std::optional<SubscriptValues> known_values(const ShapeContext& c) {
  int length = static_cast<int>(subscript_length(c.input(kBegin), c.input(kEnd), c.input(kStrides)));
  if (length == kUnknown) {
    return std::nullopt;
  }
  return SubscriptValues{ints_per_axis(c, kBegin, length), ints_per_axis(c, kEnd, length),
                         ints_per_axis(c, kStrides, length)};
}

// Whether this input, begin or end, may bound a range with a value that was unknown when the node was made.
bool has_open_bound(const Node& node, int input) {
  SubscriptMasks masks(node.attrs);
  int64_t length = std::max(node.inputs[input].shape().element_count(), node.inputs[kStrides].shape().element_count());
  for (int entry = 0; entry < length; ++entry) {
    bool is_omitted = input == kBegin ? masks.omits_begin(entry) : masks.omits_end(entry);
    if (masks.kind(entry) == EntryKind::kRange && !is_omitted && !built_int(node.inputs[input], entry)) {
      return true;
    }
  }
  return length == kUnknown;
}

bool written_bound_varies(const Node& node, int input) {
  return (input == kBegin || input == kEnd) && !follows_from_shapes(node.inputs[input]);
}

bool reads_from_varying_start(const Node& node) {
  return has_open_bound(node, kBegin) && !follows_from_shapes(node.inputs[kBegin]);
}

bool read_bound_varies(const Node& node, int input) {
  return written_bound_varies(node, input) && !has_open_bound(node, input) && !reads_from_varying_start(node);
}

// Programs see TensorFlow's static shape, in which a range has a size only if all bounds are known or it has none.
void forget_bounded_sizes(Subscript& subscript, const SubscriptMasks& masks) {
  for (const SubscriptAxis& axis : subscript.axes) {
    bool is_range = axis.entry >= 0 && axis.result_axis >= 0;
    if (is_range && !(masks.omits_begin(axis.entry) && masks.omits_end(axis.entry))) {
      subscript.result_dims[axis.result_axis] = kUnknown;
    }
  }
}

void slice_ints(ShapeContext& c, const Subscript& subscript) {
  std::optional<PartialInts> values = held_ints(c, 0);
  if (!values || !c.output(0).is_full()) {
    return;
  }
  if (subscript.axes.empty()) {
    c.set_ints(0, *values);
    return;
  }
  const SubscriptAxis& axis = subscript.axes[0];
  if (axis.start) {
    PartialInts taken;
    for (int64_t i = 0; i < axis.size; ++i) {
      taken.push_back((*values)[*axis.start + i * axis.step]);
    }
    c.set_ints(0, std::move(taken));
  }
}

void strided_slice_shape(ShapeContext& c) {
  std::optional<SubscriptValues> values = known_values(c);
  if (!values || !c.input(0).has_rank()) {
    return;
  }
  SubscriptMasks masks(c.node().attrs);
  Subscript subscript = resolve_subscript(c.input(0).dims(), masks, *values);
  if (is_building(c) && (!c.ints(kBegin) || !c.ints(kEnd))) {
    forget_bounded_sizes(subscript, masks);
  }
  c.output(0) = subscript.result_dims;
  slice_ints(c, subscript);
}

// The slice of a tensor of shape `dims` that a node names, as far as the plan knows it.
class LoweredSlice {
 public:
  LoweredSlice(LowerContext& c, Dims dims) : c_(c), dims_(std::move(dims)), masks_(c.node().attrs) {
    subscript_length(c.input(kBegin).dims(), c.input(kEnd).dims(), c.input(kStrides).dims());
    values_ = {planned_ints(kBegin), planned_ints(kEnd), planned_ints(kStrides)};
    subscript_ = resolve_subscript(dims_, masks_, values_);
  }

  Shape shape() const { return subscript_.result_dims; }

  // `piece_dims` fits shape(), and gives the sizes that it leaves open.
  Window window(const Dims& piece_dims) const {
    Window window;
    for (const SubscriptAxis& axis : subscript_.axes) {
      int tensor_axis = static_cast<int>(window.size());
      WindowAxis range = {.start = axis.start.value_or(0), .size = axis.size, .step = axis.step};
      if (axis.result_axis < 0 && !axis.start) {
        range.varying_start = checked_index(axis.entry, tensor_axis);
      } else if (axis.size == kUnknown) {
        range = {.size = piece_dims[axis.result_axis], .step = axis.step};
        range.varying_start = checked_range_start(axis, tensor_axis, range.size);
      }
      window.push_back(range);
    }
    return window;
  }

 private:
  PartialInts planned_ints(int input) const {
    const Node& node = c_.node();
    if (!node.def->can_vary(node, input)) {
      Dims values = c_.ints(input);
      return {values.begin(), values.end()};
    }
    PartialInts values(c_.input(input).size());
    for (size_t entry = 0; entry < values.size(); ++entry) {
      values[entry] = built_int(node.inputs[input], entry);
    }
    return values;
  }

  Value counted_from_start(int input, int entry, int64_t extent) const {
    Value position = element_at(c_.input(input), entry);
    return ir::select(position < 0, position + static_cast<double>(extent), position);
  }

  Value checked_index(int entry, int tensor_axis) const {
    int64_t extent = dims_[tensor_axis];
    Value index = counted_from_start(kBegin, entry, extent);
    ir::check((index >= 0) & (index < static_cast<double>(extent)), element_at(c_.input(kBegin), entry),
              [=](const Dims& /*position*/, const std::string& value) {
                return text("slice index ", value, " of dimension ", tensor_axis, " is out of bounds; it must be in [",
                            -extent, ", ", extent, ").");
              });
    return index;
  }

  Value checked_range_start(const SubscriptAxis& axis, int tensor_axis, int64_t size) const {
    int64_t extent = dims_[tensor_axis];
    if (size > 0 && (extent == 0 || size - 1 > (extent - 1) / std::abs(axis.step))) {
      invalid("a slice of dimension ", tensor_axis, " of the shape ", dims_, " cannot hold ", size, " elements.");
    }
    bool is_forwards = axis.step > 0;
    double lowest = is_forwards ? 0 : -1;
    double highest = lowest + static_cast<double>(extent);
    auto bound = [&](int input, bool is_omitted, double otherwise) {
      return is_omitted ? c_.builder().full(DType::kInt64, {}, otherwise)
                        : ir::minimum(ir::maximum(counted_from_start(input, axis.entry, extent), lowest), highest);
    };
    Value start = bound(kBegin, masks_.omits_begin(axis.entry), is_forwards ? lowest : highest);
    Value stop = bound(kEnd, masks_.omits_end(axis.entry), is_forwards ? highest : lowest);
    auto stride = static_cast<double>(std::abs(axis.step));
    Value count = (ir::maximum(is_forwards ? stop - start : start - stop, 0) + (stride - 1)) / stride;
    ir::check(ir::equal(count, static_cast<double>(size)), count,
              [=](const Dims& /*position*/, const std::string& value) {
                return text("the slice takes ", value, " elements of dimension ", tensor_axis, ", but ", size,
                            " are given for them.");
              });
    return start;
  }

  LowerContext& c_;
  Dims dims_;
  SubscriptMasks masks_;
  SubscriptValues values_;
  Subscript subscript_;
};

Values lower_strided_slice(LowerContext& c) {
  Value x = c.input(0);
  const Dims& dims = c.output_dims(0);
  return {ir::reshape(read_window(x, LoweredSlice(c, x.dims()).window(dims)), dims)};
}

Tensors strided_slice_kernel(KernelContext& c) {
  auto ints = [&](int input) -> PartialInts {
    Dims values = c.input(input).to_ints();
    return {values.begin(), values.end()};
  };
  Subscript subscript =
      resolve_subscript(c.input(0).dims(), SubscriptMasks(c.node().attrs), {ints(kBegin), ints(kEnd), ints(kStrides)});
  Window window;
  for (const SubscriptAxis& axis : subscript.axes) {
    window.push_back({axis.start.value_or(0), axis.size, axis.step});
  }
  return {copy_window(c.input(0), window).reshaped(subscript.result_dims)};
}

Values lower_strided_slice_grad(LowerContext& c) {
  Value piece = c.input(kPiece);
  LoweredSlice slice(c, c.output_dims(0));
  require_compatible(piece.dims(), slice.shape(), "dy must have the shape of the slice");
  return {embed_window(c.output_dims(0), slice.window(piece.dims()), piece)};
}

Values lower_assign(LowerContext& c) {
  Value variable = c.input(0);
  Value piece = c.input(kPiece);
  if (piece.dtype() != variable.dtype()) {
    invalid("the variable holds ", variable.dtype(), ", but the value is ", piece.dtype(), ".");
  }
  LoweredSlice slice(c, variable.dims());
  if (!slice.shape().is_compatible_with(piece.dims())) {
    fail(ErrorCode::kUnimplemented, "the slice has shape ", slice.shape(), ", but the value has shape ", piece.dims(),
         "; assignment does not broadcast, so use tf.broadcast_to on the value.");
  }
  c.assign(0, write_window(variable, slice.window(piece.dims()), piece));
  return {};
}

Output with_same_subscript(std::string_view type, const GradContext& c, Output first, const Outputs& last) {
  Outputs inputs = {first, c.input(kBegin), c.input(kEnd), c.input(kStrides)};
  inputs.insert(inputs.end(), last.begin(), last.end());
  return make(type, inputs, SubscriptMasks(c.node().attrs).as_attrs());
}

std::string schema_of(std::string_view first, std::string_view last, std::string_view outputs) {
  return text("(", first, ", begin: static Index, end: static Index, strides: static Index", last,
              "; begin_mask: int = 0, end_mask: int = 0, ellipsis_mask: int = 0, new_axis_mask: int = 0, "
              "shrink_axis_mask: int = 0) -> (",
              outputs, ") where T: any, Index: index");
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "StridedSlice",
      .schema = schema_of("input: T", "", "output: T"),
      .shape = strided_slice_shape,
      .gradient = [](GradContext& c) -> Gradients {
        Output shape = shape_of(c.input(0), c.input(kBegin).dtype());
        return {with_same_subscript("StridedSliceGrad", c, shape, {c.grad(0)})};
      },
      .lower = lower_strided_slice,
      .kernel = strided_slice_kernel,
      .prefers_kernel = reads_from_varying_start,
      .can_vary = read_bound_varies,
  });
  ops.add({
      .name = "StridedSliceGrad",
      .schema = schema_of("shape: static Index", ", dy: T", "output: T"),
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 1);
            c.output(0) = c.as_shape(0);
          },
      .gradient = [](GradContext& c) -> Gradients {
        return {{}, {}, {}, {}, with_same_subscript("StridedSlice", c, c.grad(0), {})};
      },
      .lower = lower_strided_slice_grad,
      .can_vary = written_bound_varies,
  });
  ops.add({
      .name = "StridedSliceAssign",
      .schema = schema_of("ref: writes ref T", ", value: T", "output_ref: ref T"),
      .shape = same_as_input,
      .lower = lower_assign,
      .can_vary = written_bound_varies,
  });
  ops.add({
      .name = "ResourceStridedSliceAssign",
      .schema = schema_of("ref: writes resource", ", value: T", ""),
      .lower = lower_assign,
      .can_vary = written_bound_varies,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
