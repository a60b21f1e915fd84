#include "ops/array/paddings.h"

namespace graphmill::ops {
namespace {

// A list such as [[0, 0], [0, n]] is a stack of pairs, each of which may be known by itself.
std::optional<int64_t> stacked_element(Output matrix, int row, int column) {
  const Node& node = *matrix.node;
  bool is_stack = node.type == "Pack" && node.attrs["axis"].as_int() == 0 && row < std::ssize(node.inputs);
  return is_stack ? built_int(node.inputs[row], column) : std::nullopt;
}

}  // namespace

Margins Margins::of_pairs(const Dims& pairs) {
  Margins margins;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    margins.before.push_back(pairs[i]);
    margins.after.push_back(pairs[i + 1]);
  }
  return margins;
}

Margins known_margins(const ShapeContext& c, int i, int count) {
  require_compatible(c.input(i), {count, 2},
                     text(c.input_name(i), " must hold a pair [before, after] for each of ", count, " dimensions"));
  std::optional<Dims> all = c.ints(i);
  Dims pairs;
  for (int at = 0; at < 2 * count; ++at) {
    std::optional<int64_t> value = all ? (*all)[at] : stacked_element(c.node().inputs[i], at / 2, at % 2);
    if (value && *value < 0) {
      invalid(c.input_name(i), " must not be negative, but holds ", *value, " for dimension ", at / 2, ".");
    }
    pairs.push_back(value.value_or(kUnknown));
  }
  return Margins::of_pairs(pairs);
}

}  // namespace graphmill::ops
