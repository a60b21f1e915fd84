// Ops that find elements: those that are true, those that are distinct, and their places in sorted rows.
#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

bool is_nonzero(const Tensor& x, int64_t offset) {
  if (is_complex(x.dtype())) {
    Tensor parts = Tensor::borrowing(real_dtype(x.dtype()), {2 * x.size()}, x.data());
    return parts.double_at(2 * offset) != 0 || parts.double_at(2 * offset + 1) != 0;
  }
  return x.double_at(offset) != 0;
}

Dims true_offsets(const Tensor& x) {
  Dims offsets;
  const bool* flags = x.dtype() == DType::kBool ? x.elements<bool>().data() : nullptr;
  for (int64_t offset = 0; offset < x.size(); ++offset) {
    if (flags != nullptr ? flags[offset] : is_nonzero(x, offset)) {
      offsets.push_back(offset);
    }
  }
  return offsets;
}

Tensors where_kernel(KernelContext& c) {
  const Dims& dims = c.input(0).dims();
  int64_t rank = std::ssize(dims);
  Dims offsets = true_offsets(c.input(0));
  Tensor positions(DType::kInt64, {std::ssize(offsets), rank});
  for (int64_t row = 0; rank > 0 && row < std::ssize(offsets); ++row) {
    std::span<int64_t> position = positions.elements<int64_t>().subspan(row * rank, rank);
    int64_t remaining = offsets[row];
    for (int64_t axis = rank - 1; axis > 0; --axis) {
      position[axis] = remaining % dims[axis];
      remaining /= dims[axis];
    }
    position[0] = remaining;
  }
  return {positions};
}

// Gives elements of any dtype integer keys that are equal when they are: both zeros share one, and each NaN has its
// own.
class KeyMaker {
 public:
  // The tensor must outlive this.
  Dims keys_of(const Tensor& x) {
    if (x.dtype() == DType::kInt32) {
      return {x.elements<int32_t>().begin(), x.elements<int32_t>().end()};
    }
    Dims keys(x.size());
    for (int64_t i = 0; i < x.size(); ++i) {
      if (x.dtype() == DType::kString) {
        keys[i] = strings_.try_emplace(x.string_at(i), std::ssize(strings_)).first->second;
      } else {
        keys[i] = is_floating(x.dtype()) ? float_key(x.double_at(i)) : x.int_at(i);
      }
    }
    return keys;
  }

 private:
  int64_t float_key(double value) {
    // The bit patterns just above infinity's are all NaNs.
    return std::isnan(value) ? std::bit_cast<int64_t>(HUGE_VAL) + ++nan_count_ : std::bit_cast<int64_t>(value + 0.0);
  }

  std::unordered_map<std::string_view, int64_t> strings_;
  int64_t nan_count_ = 0;
};

struct Groups {
  Dims firsts;   // Where each distinct key first occurs.
  Dims members;  // The group of each key.
};

// Sparse optimizers come here on every step, so this is one flat table rather than an allocation per key.
Groups group_keys(const Dims& keys) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  Dims slots(std::bit_ceil(2 * keys.size() + 2), kUnknown);
  int shift = std::countl_zero(slots.size() - 1);
  Groups groups;
  groups.members.reserve(keys.size());
  for (int64_t key : keys) {
    size_t slot = static_cast<uint64_t>(key) * kGoldenRatio >> shift;
    while (slots[slot] != kUnknown && keys[groups.firsts[slots[slot]]] != key) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    if (slots[slot] == kUnknown) {
      slots[slot] = std::ssize(groups.firsts);
      groups.firsts.push_back(std::ssize(groups.members));
    }
    groups.members.push_back(slots[slot]);
  }
  return groups;
}

Tensor elements_at(const Tensor& x, const Dims& offsets) {
  Tensor picked(x.dtype(), {std::ssize(offsets)});
  for (int64_t i = 0; i < picked.size(); ++i) {
    picked.copy_from(i, x, offsets[i], 1);
  }
  return picked;
}

Tensor index_vector(const KernelContext& c, const Dims& values) {
  return Tensor::of_ints(c.output_dtype(1), {std::ssize(values)}, values);
}

void unique_shape(ShapeContext& c) {
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = {kUnknown};
  }
  c.output(1) = c.require_rank(0, 1);
}

Tensors unique_kernel(KernelContext& c) {
  Groups groups = group_keys(KeyMaker().keys_of(c.input(0)));
  Tensors results = {elements_at(c.input(0), groups.firsts), index_vector(c, groups.members)};
  if (c.node().outputs.size() > results.size()) {
    Dims counts(groups.firsts.size(), 0);
    for (int64_t group : groups.members) {
      ++counts[group];
    }
    results.push_back(index_vector(c, counts));
  }
  return results;
}

void list_diff_shape(ShapeContext& c) {
  for (int i : {0, 1}) {
    c.require_rank(i, 1);
    c.output(i) = {kUnknown};
  }
}

Tensors list_diff_kernel(KernelContext& c) {
  KeyMaker key_maker;
  Dims keys = key_maker.keys_of(c.input(0));
  Dims excluded_keys = key_maker.keys_of(c.input(1));
  std::unordered_set<int64_t> excluded(excluded_keys.begin(), excluded_keys.end());
  Dims kept;
  for (int64_t i = 0; i < std::ssize(keys); ++i) {
    if (!excluded.contains(keys[i])) {
      kept.push_back(i);
    }
  }
  return {elements_at(c.input(0), kept), index_vector(c, kept)};
}

void bound_shape(ShapeContext& c) {
  c.output(0) = require_compatible(c.require_rank(1, 2), {c.require_rank(0, 2)[0], kUnknown},
                                   "values must have a row for each sorted row");
}

// Counts the elements of a row that go before each value, one binary digit of the count at a time.
Values lower_bound_search(LowerContext& c, Opcode goes_before) {
  Value values = c.input(1);
  int64_t rows = values.dim(0);
  int64_t length = c.input(0).dim(1);
  auto limit = static_cast<double>(length);
  Value sorted = ir::reshape(c.input(0), {rows * length});
  Value before_rows = ir::reshape(c.builder().iota(DType::kInt64, rows), {rows, 1}) * limit - 1;
  Value count = c.builder().full(DType::kInt64, values.dims(), 0);
  for (uint64_t digit = std::bit_floor(static_cast<uint64_t>(length)); digit > 0; digit /= 2) {
    Value tried = ir::minimum(count + static_cast<double>(digit), limit);
    count = ir::select(ir::map(goes_before, ir::gather(sorted, before_rows + tried), values), tried, count);
  }
  return {ir::cast(count, c.output_dtype(0))};
}

OpDef bound_op(std::string name, Opcode goes_before) {
  return {
      .name = std::move(name),
      .schema = "(sorted_inputs: T, values: T) -> (output: out_type) where T: real, out_type: index = int32",
      .shape = bound_shape,
      .gradient = no_gradient,
      .lower = [goes_before](LowerContext& c) { return lower_bound_search(c, goes_before); },
  };
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Where",
      .schema = "(input: T) -> (index: int64) where T: number | bool = bool",
      .shape =
          [](ShapeContext& c) {
            c.output(0) = {kUnknown, c.input(0).rank()};
          },
      .gradient = no_gradient,
      .kernel = where_kernel,
  });
  const std::string where = " where T: real | bool | string, out_idx: index = int32";
  ops.add({
      .name = "Unique",
      .schema = "(x: T) -> (y: T, idx: out_idx)" + where,
      .shape = unique_shape,
      .kernel = unique_kernel,
  });
  ops.add({
      .name = "UniqueWithCounts",
      .schema = "(x: T) -> (y: T, idx: out_idx, count: out_idx)" + where,
      .shape = unique_shape,
      .kernel = unique_kernel,
  });
  ops.add({
      .name = "ListDiff",
      .schema = "(x: T, y: T) -> (out: T, idx: out_idx)" + where,
      .shape = list_diff_shape,
      .kernel = list_diff_kernel,
  });
  ops.add(bound_op("LowerBound", Opcode::kLess));
  ops.add(bound_op("UpperBound", Opcode::kLessEqual));
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
