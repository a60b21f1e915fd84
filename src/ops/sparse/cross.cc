// Crossing columns of features: each row's combinations, as strings or as hashes.
#include <algorithm>
#include <limits>
#include <numeric>

#include "base/stable_hashes.h"
#include "ops/array/array_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

struct Column {
  Tensor values;
  Dims row_starts;  // One more than there are rows.

  int64_t count(int64_t row) const { return row_starts[row + 1] - row_starts[row]; }
  std::string text_at(int64_t i) const {
    return values.dtype() == DType::kString ? std::string(values.string_at(i)) : text(values.int_at(i));
  }
  uint64_t hash_at(int64_t i) const {
    return values.dtype() == DType::kString ? fingerprint(values.string_at(i)) : values.elements<uint64_t>()[i];
  }
};

int sparse_count(const Node& node) { return static_cast<int>(node.attrs["N"].as_int()); }

void cross_shape(ShapeContext& c) {
  int sparse = sparse_count(c.node());
  if (c.input_count() == 0 || std::ssize(c.attr("sparse_types").items()) != sparse) {
    invalid("there must be at least one input, and as many values as indices and shapes.");
  }
  if (c.attr("hashed_output").as_bool() != (c.attr("out_type").as_dtype() == DType::kInt64)) {
    invalid("out_type must be int64 for a hashed cross and string for any other.");
  }
  Shape matrix = Shape::unknown_of_rank(2);
  auto take = [&](const Shape& shape) {
    int64_t rows = require_compatible(shape, matrix, "the inputs must be matrices with one number of rows")[0];
    matrix = {rows, kUnknown};
  };
  for (int i = 0; i < sparse; ++i) {
    require_sparse(c, i, sparse);
    take(c.as_shape(2 * sparse + i));
  }
  for (int i = 3 * sparse; i < c.input_count(); ++i) {
    take(c.input(i));
  }
  set_sparse_outputs(c, Shape::unknown_of_rank(2));
}

Column sparse_column(const Tensor& indices, const Tensor& values, int64_t rows) {
  Positions positions(indices);
  positions.require_within({rows}, "indices");
  Dims order(positions.count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int64_t entry) { return positions[entry][0]; });
  Dims starts(rows + 1, 0);
  for (int64_t entry : order) {
    ++starts[positions[entry][0] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {take_rows(values, order), starts};
}

Column dense_column(const Tensor& matrix) {
  Dims starts;
  for (int64_t row = 0; row <= matrix.dims()[0]; ++row) {
    starts.push_back(row * matrix.dims()[1]);
  }
  return {matrix, starts};
}

// Sets `picks` to the values of a row's combination number `rest`. The last column varies fastest.
void choose(const std::vector<Column>& columns, int64_t row, int64_t rest, Dims& picks) {
  for (size_t i = columns.size(); i-- > 0;) {
    picks[i] = columns[i].row_starts[row] + rest % columns[i].count(row);
    rest /= columns[i].count(row);
  }
}

std::string crossed_text(const std::vector<Column>& columns, const Dims& picks) {
  std::string result = columns[0].text_at(picks[0]);
  for (size_t i = 1; i < columns.size(); ++i) {
    result += "_X_" + columns[i].text_at(picks[i]);
  }
  return result;
}

// A cross's hash starts at `key`, and takes in each value's hash with `mix`.
struct Hashing {
  uint64_t key;
  uint64_t (*mix)(uint64_t hash, uint64_t next);
};

// What tf.contrib.layers' crosses use when they are given no key. Its shift to the right is a signed one.
constexpr Hashing kOldHashing = {
    .key = 0xDECAFCAFFE,
    .mix = [](uint64_t hash, uint64_t next) -> uint64_t {
      return hash ^ (next + 0x9E3779B97F4A7800 + (hash << 10) + (static_cast<int64_t>(hash) >> 4));
    },
};

uint64_t crossed_hash(const std::vector<Column>& columns, const Dims& picks, Hashing hashing) {
  uint64_t hash = hashing.key;
  for (size_t i = 0; i < columns.size(); ++i) {
    hash = hashing.mix(hash, columns[i].hash_at(picks[i]));
  }
  return hash;
}

Tensors cross(KernelContext& c, Hashing hashing) {
  int sparse = sparse_count(c.node());
  int64_t rows = sparse > 0 ? c.input(2 * sparse).int_at(0) : c.input(0).dims()[0];
  std::vector<Column> columns;
  for (int i = 0; i < sparse; ++i) {
    columns.push_back(sparse_column(c.input(i), c.input(sparse + i), rows));
  }
  for (int i = 3 * sparse; i < c.input_count(); ++i) {
    columns.push_back(dense_column(c.input(i)));
  }
  Dims counts(rows, 1);
  int64_t total = 0;
  int64_t widest = 0;
  for (int64_t row = 0; row < rows; ++row) {
    for (const Column& column : columns) {
      counts[row] = multiply_extents(counts[row], column.count(row));
    }
    total = add_extents(total, counts[row]);
    widest = std::max(widest, counts[row]);
  }
  Tensor indices(DType::kInt64, {total, 2});
  Tensor values(c.output_dtype(1), {total});
  uint64_t buckets = c.attr("num_buckets").as_int();
  buckets = buckets > 0 ? buckets : std::numeric_limits<int64_t>::max();
  Dims picks(columns.size());
  for (int64_t row = 0, entry = 0; row < rows; ++row) {
    for (int64_t combination = 0; combination < counts[row]; ++combination, ++entry) {
      indices.elements<int64_t>()[2 * entry] = row;
      indices.elements<int64_t>()[2 * entry + 1] = combination;
      choose(columns, row, combination, picks);
      if (values.dtype() == DType::kString) {
        values.set_string(entry, crossed_text(columns, picks));
      } else {
        values.elements<uint64_t>()[entry] = crossed_hash(columns, picks, hashing) % buckets;
      }
    }
  }
  return {indices, values, int64_vector({rows, widest})};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "SparseCross",
      .schema = "(indices: N * int64, values: sparse_types, shapes: N * int64, dense_inputs: dense_types; N: int >= 0, "
                "hashed_output: bool, num_buckets: int >= 0, hash_key: int) -> "
                "(output_indices: int64, output_values: out_type, output_shape: int64) "
                "where sparse_types: list int64 | string >= 0, dense_types: list int64 | string >= 0, "
                "out_type: int64 | string, internal_type: int64 | string",
      .shape = cross_shape,
      .gradient = no_gradient,
      .kernel =
          [](KernelContext& c) {
            return cross(c, {.key = static_cast<uint64_t>(c.attr("hash_key").as_int()), .mix = chain_fingerprints});
          },
  });
  ops.add({
      .name = "SparseFeatureCross",
      .schema = "(indices: N * int64, values: sparse_types, shapes: N * int64, dense: dense_types; N: int >= 0, "
                "hashed_output: bool, num_buckets: int >= 0) -> "
                "(output_indices: int64, output_values: out_type, output_shape: int64) "
                "where sparse_types: list int64 | string >= 0, dense_types: list int64 | string >= 0, "
                "out_type: int64 | string, internal_type: int64 | string",
      .shape = cross_shape,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) { return cross(c, kOldHashing); },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
