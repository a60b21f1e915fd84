// Ops that round floats to the levels that they would have if quantized, so that training can allow for it. Gradients
// pass straight through the rounding.
#include <cmath>
#include <numeric>

#include "ops/nn/sliding.h"
#include "ops/quantized/ranges.h"

namespace graphmill::ops {
namespace {

void require_bits(int64_t bits, int64_t least, int64_t most) {
  if (bits < least || bits > most) {
    invalid("num_bits must be from ", least, " to ", most, ", but is ", bits, ".");
  }
}

// The range of a FakeQuant op, moved so that zero is one of its levels.
struct Grid {
  Range range;
  Value step;
  Value is_empty;  // Both ends are zero, as they are before training has measured them.
};

bool has_range_attrs(const Node& node) { return node.attrs.find("min") != nullptr; }

Grid grid_of(LowerContext& c) {
  constexpr int64_t kMostBits = 16;
  require_bits(c.attr("num_bits").as_int(), 2, kMostBits);
  Range given;
  if (has_range_attrs(c.node())) {
    float min = c.attr("min").as_float();
    float max = c.attr("max").as_float();
    if (min >= max) {
      invalid("min must be less than max, but they are ", min, " and ", max, ".");
    }
    given = {c.builder().full(DType::kFloat32, {}, min), c.builder().full(DType::kFloat32, {}, max)};
  } else {
    given = Range::of(c, c.input_count() - 2);
  }
  double lowest = c.attr("narrow_range").as_bool() ? 1 : 0;
  double highest = std::ldexp(1, static_cast<int>(c.attr("num_bits").as_int())) - 1;
  Value step = given.width() / (highest - lowest);
  Value zero = round_half_away(clamp(lowest - given.min / step, lowest, highest));
  return {{(lowest - zero) * step, (highest - zero) * step}, step, equal(given.min, 0) & equal(given.max, 0)};
}

Values lower_fake_quant(LowerContext& c) {
  Grid grid = grid_of(c);
  Value above = clamp(c.input(0), grid.range.min, grid.range.max) - grid.range.min;
  Value level = map(Opcode::kFloor, (has_range_attrs(c.node()) ? above * (1 / grid.step) : above / grid.step) + 0.5);
  return {select(grid.is_empty, 0, level * grid.step + grid.range.min)};
}

// What was cut off at an end of the range gives its gradient to that end.
Values lower_fake_quant_gradient(LowerContext& c) {
  Grid grid = grid_of(c);
  Value dy = c.input(0);
  Value x = c.input(1);
  Values gradients = {select(grid.is_empty | ((x >= grid.range.min) & (x <= grid.range.max)), dy, 0)};
  if (!has_range_attrs(c.node())) {
    Dims axes(x.rank() - grid.step.rank());
    std::iota(axes.begin(), axes.end(), 0);
    for (Value is_cut : {x<grid.range.min, x> grid.range.max}) {
      gradients.push_back(sum(select(is_cut & ~grid.is_empty, dy, 0), axes));
    }
  }
  return gradients;
}

// The last two inputs, if they are a range, have `range_rank` axes.
void fake_quant_shape(ShapeContext& c, int range_rank) {
  int tensors = c.input_count() - (has_range_attrs(c.node()) ? 0 : 2);
  c.require_min_rank(tensors - 1, range_rank);
  c.output(0) = c.require_same(0, tensors - 1);
  for (int i = tensors; i < c.input_count(); ++i) {
    Shape end = c.require_rank(i, range_rank);
    if (range_rank == 1 && !merge_extents(end[0], c.output(0)[-1])) {
      invalid("inputs has ", c.output(0)[-1], " channels but ", c.input_name(i), " has ", end[0],
              " elements; the two must match.");
    }
    if (c.output_count() > 1) {
      c.output(1 + i - tensors) = end;
    }
  }
}

void add_fake_quant(OpRegistry& ops, const std::string& name, bool has_attrs, int range_rank) {
  std::string rest = text(has_attrs ? "; min: float = -6, max: float = 6, " : ", min: float32, max: float32; ",
                          "num_bits: int = 8, narrow_range: bool = false) -> ");
  auto shape = [range_rank](ShapeContext& c) { fake_quant_shape(c, range_rank); };
  ops.add({
      .name = name,
      .schema = "(inputs: float32" + rest + "(outputs: float32)",
      .shape = shape,
      .gradient = [name](GradContext& c) -> Gradients {
        Outputs inputs = c.node().inputs;
        inputs.insert(inputs.begin(), c.grad(0));
        Attrs attrs = attrs_of(c.node(), {"min", "max", "num_bits", "narrow_range"});
        Outputs gradients = make_node(name + "Gradient", std::move(inputs), std::move(attrs)).all_outputs();
        return {gradients.begin(), gradients.end()};
      },
      .lower = lower_fake_quant,
  });
  ops.add({
      .name = name + "Gradient",
      .schema = "(gradients: float32, inputs: float32" + rest +
                (has_attrs ? "(backprops: float32)"
                           : "(backprops_wrt_input: float32, backprop_wrt_min: float32, backprop_wrt_max: float32)"),
      .shape = shape,
      .lower = lower_fake_quant_gradient,
  });
}

Range range_to_keep(LowerContext& c) {
  Value x = c.input(0);
  if (!c.attr("range_given").as_bool()) {
    Value flat = reshape(x, {x.size()});
    return {reduce(Combiner::kMin, flat, {0}), reduce(Combiner::kMax, flat, {0})};
  }
  auto of_attr = [&](const char* name) { return c.builder().full(x.dtype(), {}, c.attr(name).as_float()); };
  Range range = c.input_count() == 1 ? Range{of_attr("input_min"), of_attr("input_max")} : Range::of(c, 1);
  range.require_ordered("input_min", "input_max");
  return range;
}

// Zero keeps the level zero, and the end of the range that needs the longer step decides the step.
Values lower_round_trip(LowerContext& c) {
  constexpr int64_t kMostBits = 62;
  bool is_signed = c.attr("signed_input").as_bool();
  int64_t bits = c.input_count() == 4 ? c.int_scalar(3) : c.attr("num_bits").as_int();
  require_bits(bits, 1, is_signed ? kMostBits - 1 : kMostBits);
  double count = std::ldexp(1, static_cast<int>(bits));
  double lowest = is_signed ? -count / 2 : 0;
  double highest = lowest + count - 1;

  Range range = range_to_keep(c);
  Value low_scale = scale_between(lowest, range.min);
  Value high_scale = scale_between(highest, range.max);
  Value low_decides = low_scale < high_scale;
  Value scale = minimum(low_scale, high_scale);
  Value step = select(low_decides, range.min / lowest, range.max / highest);
  Value x = c.input(0);
  if (c.attr("range_given").as_bool()) {
    x = clamp(x, select(low_decides, range.min, step * lowest), select(low_decides, step * highest, range.max));
  }
  const AttrValue* mode = c.node().attrs.find("round_mode");
  bool rounds_up = mode != nullptr && mode->as_string() == "HALF_UP";
  Value level = rounds_up ? map(Opcode::kFloor, x * scale + 0.5) : map(Opcode::kRound, x * scale);
  return {select(scale < HUGE_VAL, level * step, 0)};
}

OpDef round_trip_op(const char* suffix, const char* arguments) {
  return {
      .name = text("QuantizeAndDequantize", suffix),
      .schema = text("(input: T", arguments, ") -> (output: T) where T: floating"),
      .shape =
          [](ShapeContext& c) {
            scalar_ranges(c, 1);
            c.output(0) = c.input(0);
          },
      .gradient = [](GradContext& c) -> Gradients { return {c.grad(0)}; },
      .lower = lower_round_trip,
  };
}

void add_ops(OpRegistry& ops) {
  add_fake_quant(ops, "FakeQuantWithMinMaxArgs", /*has_attrs=*/true, 0);
  add_fake_quant(ops, "FakeQuantWithMinMaxVars", /*has_attrs=*/false, 0);
  add_fake_quant(ops, "FakeQuantWithMinMaxVarsPerChannel", /*has_attrs=*/false, 1);
  ops.add(round_trip_op("",
                        "; signed_input: bool = true, num_bits: int = 8, range_given: bool = false, "
                        "input_min: float = 0, input_max: float = 0"));
  ops.add(round_trip_op("V2",
                        ", input_min: T, input_max: T; signed_input: bool = true, num_bits: int = 8, "
                        "range_given: bool = false, round_mode: {'HALF_TO_EVEN', 'HALF_UP'} = 'HALF_TO_EVEN'"));
  ops.add(round_trip_op("V3",
                        ", input_min: T, input_max: T, num_bits: static int32; signed_input: bool = true, "
                        "range_given: bool = true"));
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
