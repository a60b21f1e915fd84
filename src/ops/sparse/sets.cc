// Set operations. The last axis of a dense or a sparse tensor holds a set, and the others tell the sets apart.
#include <algorithm>
#include <map>
#include <set>

#include "ops/array/array_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

// It compares by its text if it is a string, and otherwise by its number.
using Member = std::pair<std::string_view, int64_t>;
using Set = std::set<Member>;

struct Sets {
  Dims dims;  // Without the last axis.
  std::map<Dims, Set> by_position;
};

Member member_at(const Tensor& values, int64_t offset) {
  return values.dtype() == DType::kString ? Member(values.string_at(offset), 0) : Member({}, values.int_at(offset));
}

Sets empty_sets(const Dims& dims) {
  if (dims.size() < 2 || std::ranges::min(dims) < 0) {
    invalid("a tensor of sets needs at least 2 dimensions, none of them negative, but has the shape ", dims, ".");
  }
  return {dims_between(dims, 0, std::ssize(dims) - 1), {}};
}

Sets dense_sets(const Tensor& values) {
  Sets sets = empty_sets(values.dims());
  int64_t length = values.dims().back();
  for (int64_t start = 0; start < values.size(); start += length) {
    Set& set = sets.by_position[unravel(start / length, sets.dims)];
    for (int64_t offset = start; offset < start + length; ++offset) {
      set.insert(member_at(values, offset));
    }
  }
  return sets;
}

Sets sparse_sets(const KernelContext& c, int first) {
  Dims dims = c.input(first + 2).to_ints();
  Sets sets = empty_sets(dims);
  Positions positions(c.input(first));
  positions.require_within(c.attr("validate_indices").as_bool() ? dims : sets.dims, "indices");
  for (int64_t entry = 0; entry < positions.count(); ++entry) {
    sets.by_position[to_dims(positions[entry].first(sets.dims.size()))].insert(member_at(c.input(first + 1), entry));
  }
  return sets;
}

std::vector<Member> combine(const std::string& operation, const Set& a, const Set& b) {
  std::vector<Member> members;
  auto out = std::back_inserter(members);
  if (operation == "union") {
    std::ranges::set_union(a, b, out);
  } else if (operation == "intersection") {
    std::ranges::set_intersection(a, b, out);
  } else {
    std::ranges::set_difference(operation == "a-b" ? a : b, operation == "a-b" ? b : a, out);
  }
  return members;
}

Tensor tensor_of(const std::vector<Member>& members, DType dtype) {
  Dims dims = {std::ssize(members)};
  std::vector<std::string> texts;
  Dims numbers;
  for (const auto& [bytes, number] : members) {
    texts.emplace_back(bytes);
    numbers.push_back(number);
  }
  return dtype == DType::kString ? Tensor::of_strings(dims, texts) : Tensor::of_ints(dtype, dims, numbers);
}

Tensors combine_all(const KernelContext& c, Sets a, Sets b) {
  if (a.dims != b.dims) {
    invalid("set1 holds sets in the shape ", a.dims, " and set2 in ", b.dims,
            "; all dimensions but the last must match.");
  }
  for (const auto& [position, set] : b.by_position) {
    a.by_position.try_emplace(position);
  }
  Dims indices;
  std::vector<Member> values;
  int64_t largest = 0;
  for (const auto& [position, set] : a.by_position) {
    int64_t count = 0;
    for (const Member& member : combine(c.attr("set_operation").as_string(), set, b.by_position[position])) {
      indices.insert(indices.end(), position.begin(), position.end());
      indices.push_back(count++);
      values.push_back(member);
    }
    largest = std::max(largest, count);
  }
  Dims dims = joined({a.dims, {largest}});
  return {Tensor::of_ints(DType::kInt64, {std::ssize(values), std::ssize(dims)}, indices),
          tensor_of(values, c.output_dtype(1)), int64_vector(dims)};
}

Tensors size_kernel(KernelContext& c) {
  Sets sets = sparse_sets(c, 0);
  Tensor sizes = Tensor::zeros(DType::kInt32, sets.dims);
  for (const auto& [position, set] : sets.by_position) {
    sizes.elements<int32_t>()[offset_of(position, sets.dims)] = static_cast<int32_t>(set.size());
  }
  return {sizes};
}

constexpr const char* kMembers = " where T: signed | uint8 | uint16 | string";

std::string arguments_of(std::string_view name, bool is_sparse) {
  return is_sparse ? text(name, "_indices: int64, ", name, "_values: T, ", name, "_shape: int64") : text(name, ": T");
}

OpDef operation_op(bool is_first_sparse, bool is_second_sparse) {
  int second = is_first_sparse ? 3 : 1;
  return {
      .name = text(is_first_sparse ? "Sparse" : "Dense", "To", is_second_sparse ? "Sparse" : "Dense", "SetOperation"),
      .schema = text("(", arguments_of("set1", is_first_sparse), ", ", arguments_of("set2", is_second_sparse),
                     "; set_operation: {'a-b', 'b-a', 'intersection', 'union'}, validate_indices: bool = true) -> ",
                     "(result_indices: int64, result_values: T, result_shape: int64)", kMembers),
      .shape =
          [=](ShapeContext& c) {
            auto rank_of = [&c](int i, bool is_sparse) -> int64_t {
              return is_sparse ? require_sparse(c, i).rank : c.require_min_rank(i, 2).rank();
            };
            int64_t rank = std::max(rank_of(0, is_first_sparse), rank_of(second, is_second_sparse));
            if (!is_second_sparse && c.input(0).has_rank() && c.input(1).has_rank()) {
              require_compatible(with_extent(c.input(1).dims(), c.input(1).rank() - 1, c.input(0)[-1]), c.input(0),
                                 "set2 must match set1 in all dimensions but the last");
            }
            set_sparse_outputs(c, Shape::unknown_of_rank(rank));
          },
      .gradient = no_gradient,
      .kernel =
          [=](KernelContext& c) {
            auto sets_of = [&c](int i, bool is_sparse) {
              return is_sparse ? sparse_sets(c, i) : dense_sets(c.input(i));
            };
            return combine_all(c, sets_of(0, is_first_sparse), sets_of(second, is_second_sparse));
          },
  };
}

void add_ops(OpRegistry& ops) {
  ops.add(operation_op(/*is_first_sparse=*/false, /*is_second_sparse=*/false));
  ops.add(operation_op(/*is_first_sparse=*/false, /*is_second_sparse=*/true));
  ops.add(operation_op(/*is_first_sparse=*/true, /*is_second_sparse=*/true));
  ops.add({
      .name = "SetSize",
      .schema = text("(", arguments_of("set", true), "; validate_indices: bool = true) -> (size: int32)", kMembers),
      .shape = [](ShapeContext& c) { require_sparse(c, 0); },
      .gradient = no_gradient,
      .kernel = size_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
