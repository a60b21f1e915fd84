// Ops that TensorFlow's layout optimizer leaves in a graph, to translate axes from one data format to another.
#include <algorithm>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

// For each axis of the format in attribute `from`, its place in that of `to`.
Dims places(const Node& node, const char* from, const char* to) {
  const std::string& source = node.attrs[from].as_string();
  const std::string& target = node.attrs[to].as_string();
  if (source.empty() || !std::ranges::is_permutation(source, target)) {
    invalid(from, " '", source, "' and ", to, " '", target, "' must name the same axes.");
  }
  Dims found;
  for (char axis : source) {
    found.push_back(static_cast<int64_t>(target.find(axis)));
  }
  return found;
}

Values lower_axis_map(LowerContext& c) {
  Dims targets = places(c.node(), "src_format", "dst_format");
  Value axes = map(Opcode::kFloorMod, c.input(0), static_cast<double>(targets.size()));
  return {gather(c.builder().ints(c.output_dtype(0), targets), axes)};
}

void permutation_shape(ShapeContext& c) {
  Shape rows = {std::ssize(places(c.node(), "dst_format", "src_format"))};
  c.output(0) = require_compatible(c.input(0), joined_shapes(rows, shape_from(c.require_min_rank(0, 1), 1)),
                                   "x must have a row for each axis");
}

void add_ops(OpRegistry& ops) {
  const std::string schema =
      "(x: T; src_format: string = 'NHWC', dst_format: string = 'NCHW') -> (y: T) where T: index = int32";
  ops.add({.name = "DataFormatDimMap", .schema = schema, .shape = same_as_input, .lower = lower_axis_map});
  ops.add({
      .name = "DataFormatVecPermute",
      .schema = schema,
      .shape = permutation_shape,
      .lower = [](LowerContext& c) -> Values {
        return {gather(c.input(0), c.builder().ints(DType::kInt32, places(c.node(), "dst_format", "src_format")))};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
