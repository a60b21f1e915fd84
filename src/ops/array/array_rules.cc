#include "ops/array/array_rules.h"

#include <algorithm>
#include <string>
#include <utility>

namespace graphmill::ops {
namespace {

// Shape arithmetic is a handful of nodes; anything longer is treated as data.
constexpr size_t kMostShapeNodes = 128;

bool is_pure_arithmetic(const Node& node) {
  const OpDef* def = node.def;
  return def != nullptr && def->lower && !def->is_stateful && node.type != "PlaceholderWithDefault" &&
         def->role != OpRole::kVariable && def->role != OpRole::kMerge && !node.inputs.empty();
}

}  // namespace

int64_t add_extents(int64_t a, int64_t b) {
  if (a == kUnknown || b == kUnknown) {
    return kUnknown;
  }
  int64_t total = 0;
  if (__builtin_add_overflow(a, b, &total)) {
    fail(ErrorCode::kResourceExhausted, "a dimension of ", a, " + ", b, " does not fit in 64 bits.");
  }
  return total;
}

int64_t multiply_extents(int64_t a, int64_t b) {
  if (a == 0 || b == 0) {
    return 0;
  }
  if (a == kUnknown || b == kUnknown) {
    return kUnknown;
  }
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    fail(ErrorCode::kResourceExhausted, "a dimension of ", a, " * ", b, " does not fit in 64 bits.");
  }
  return product;
}

Dims dims_between(const Dims& dims, int64_t begin, int64_t end) { return {dims.begin() + begin, dims.begin() + end}; }

Dims dims_from(const Dims& dims, int64_t begin) { return {dims.begin() + begin, dims.end()}; }

Dims joined(std::initializer_list<Dims> parts) {
  Dims dims;
  for (const Dims& part : parts) {
    dims.insert(dims.end(), part.begin(), part.end());
  }
  return dims;
}

Dims with_extent(Dims dims, int axis, int64_t extent) {
  dims[axis] = extent;
  return dims;
}

Dims with_new_axis(Dims dims, int axis, int64_t extent) {
  dims.insert(dims.begin() + axis, extent);
  return dims;
}

Shape joined_shapes(const Shape& leading, const Shape& trailing) {
  if (!leading.has_rank() || !trailing.has_rank()) {
    return Shape::unknown();
  }
  return joined({leading.dims(), trailing.dims()});
}

Shape shape_from(const Shape& shape, int axis) {
  return shape.has_rank() ? Shape(dims_from(shape.dims(), axis)) : Shape::unknown();
}

Shape require_compatible(const Shape& actual, const Shape& expected, std::string_view rule) {
  std::optional<Shape> merged = merge_shapes(actual, expected);
  if (!merged) {
    invalid(rule, ": expected ", expected, " but got ", actual, ".");
  }
  return *merged;
}

Shape shape_after_prefix(const ShapeContext& c, int whole, int prefix) {
  const Shape& shape = c.input(whole);
  const Shape& start = c.input(prefix);
  if (!shape.has_rank() || !start.has_rank()) {
    return Shape::unknown();
  }
  if (shape.rank() < start.rank() || !start.is_compatible_with(dims_between(shape.dims(), 0, start.rank()))) {
    invalid("the shape of ", c.input_name(whole), ", ", shape, ", must start with the shape of ", c.input_name(prefix),
            ", ", start, ".");
  }
  return shape_from(shape, start.rank());
}

std::optional<int64_t> single_int(const ShapeContext& c, int i) {
  int64_t count = c.require_max_rank(i, 1).element_count();
  if (count != kUnknown && count != 1) {
    invalid(c.input_name(i), " must be a single number, but has shape ", c.input(i), ".");
  }
  std::optional<Dims> values = c.ints(i);
  return values ? std::optional(values->front()) : std::nullopt;
}

PartialInts ints_per_axis(const ShapeContext& c, int i, int rank) {
  int64_t length = c.require_rank(i, 1)[0];
  if (length != kUnknown && length != rank) {
    invalid(c.input_name(i), " must have one element for each of the ", rank, " dimensions, but has ", length, ".");
  }
  if (std::optional<Dims> values = c.ints(i)) {
    return {values->begin(), values->end()};
  }
  return c.partial_ints(i).value_or(PartialInts(rank));
}

std::optional<PartialInts> held_ints(const ShapeContext& c, int i) {
  if (!is_index(c.dtype(i)) || !c.input(i).is_full() || c.input(i).rank() > 1) {
    return std::nullopt;
  }
  return c.partial_ints(i);
}

bool is_building(const ShapeContext& c) { return c.node().id == kNoOrigin; }

std::optional<int64_t> built_int(Output x, size_t index) {
  const TensorInfo& info = x.info();
  if (info.constant && std::cmp_less(index, info.constant.size())) {
    return info.constant.int_at(static_cast<int64_t>(index));
  }
  return info.ints && index < info.ints->size() ? (*info.ints)[index] : std::nullopt;
}

std::optional<Dims> built_ints(Output x) {
  if (!x.shape().is_full()) {
    return std::nullopt;
  }
  Dims values;
  for (int64_t i = 0, count = x.shape().element_count(); i < count; ++i) {
    std::optional<int64_t> value = built_int(x, i);
    if (!value) {
      return std::nullopt;
    }
    values.push_back(*value);
  }
  return values;
}

bool follows_from_shapes(Output x) {
  std::vector<const Node*> met = {x.node};
  for (size_t next = 0; next < met.size(); ++next) {
    const Node& node = *met[next];
    if (node.def != nullptr && (node.def->role == OpRole::kConstant || node.def->role == OpRole::kShapeQuery)) {
      continue;
    }
    if (!is_pure_arithmetic(node) || met.size() > kMostShapeNodes) {
      return false;
    }
    // A Switch's predicate says whether its value is there, not what it is.
    size_t count = node.def->role == OpRole::kSwitch ? 1 : node.inputs.size();
    for (size_t i = 0; i < count; ++i) {
      if (std::find(met.begin(), met.end(), node.inputs[i].node) == met.end()) {
        met.push_back(node.inputs[i].node);
      }
    }
  }
  return true;
}

Output extent_of(Output x, int64_t axis) {
  int64_t extent = x.shape()[axis];
  return extent == kUnknown ? element(shape_of(x), axis) : int_scalar(extent);
}

Output extents_vector(const Outputs& extents) {
  Dims values;
  for (Output extent : extents) {
    std::optional<int64_t> value = built_int(extent);
    if (!value) {
      return stack(extents);
    }
    values.push_back(*value);
  }
  return int_vector(values);
}

Output transposed(Output x, const Dims& permutation) { return make("Transpose", {x, int_vector(permutation)}); }

Value zeros_of(Value like, const Dims& dims) { return like.builder->full(like.dtype(), dims, 0); }

Value element_at(Value vector, int64_t index) { return ir::cast(ir::view(vector, {.offset = index}), DType::kInt64); }

void check_indices(Value indices, int64_t limit, std::string_view name) {
  Value wide = ir::cast(indices, DType::kInt64);
  ir::check((wide >= 0) & (wide < static_cast<double>(limit)), indices,
            [limit, argument = std::string(name)](const Dims& position, const std::string& value) {
              return text(argument, position.empty() ? "" : text(position), " = ", value, " is not in [0, ", limit,
                          ").");
            });
}

Value pad(Value x, const Dims& before, const Dims& after, Value filler) {
  Dims dims = x.dims();
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    dims[axis] = add_extents(dims[axis], add_extents(before[axis], after[axis]));
  }
  if (dims == x.dims()) {
    return x;
  }
  Value base = ir::broadcast_to(filler, dims);
  return x.size() == 0 ? base : ir::overwrite(base, x, ir::Layout::dense(dims).sliced(before, x.dims()));
}

}  // namespace graphmill::ops
