// The Levenshtein distance between sequences that lie along the last axis of two sparse tensors.
#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "ops/array/array_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

// Numbers the distinct values of any dtype.
class Alphabet {
 public:
  int64_t symbol_at(const Tensor& values, int64_t entry) {
    size_t size = dtype_size(values.dtype());
    std::string_view bytes = values.dtype() == DType::kString
                                 ? values.string_at(entry)
                                 : std::string_view(static_cast<const char*>(values.data()) + entry * size, size);
    return symbols_.try_emplace(bytes, std::ssize(symbols_)).first->second;
  }

 private:
  std::unordered_map<std::string_view, int64_t> symbols_;
};

int64_t distance_between(const Dims& a, const Dims& b) {
  Dims costs(b.size() + 1);  // From the part of `a` seen so far to each prefix of `b`.
  std::iota(costs.begin(), costs.end(), 0);
  for (int64_t symbol : a) {
    int64_t diagonal = costs[0]++;
    for (size_t i = 0; i < b.size(); ++i) {
      int64_t replaced = diagonal + (symbol == b[i] ? 0 : 1);
      diagonal = costs[i + 1];
      costs[i + 1] = std::min({replaced, diagonal + 1, costs[i] + 1});
    }
  }
  return costs.back();
}

Dims result_dims(const Dims& hypothesis, const Dims& truth) {
  Dims dims;
  for (size_t axis = 0; axis + 1 < truth.size(); ++axis) {
    bool is_known = hypothesis[axis] != kUnknown && truth[axis] != kUnknown;
    dims.push_back(is_known ? std::max(hypothesis[axis], truth[axis]) : kUnknown);
  }
  return dims;
}

void edit_distance_shape(ShapeContext& c) {
  int64_t rank = require_compatible({require_sparse(c, 0).rank}, {require_sparse(c, 3).rank},
                                    "hypothesis and truth must have one rank")[0];
  if (rank != kUnknown && rank < 2) {
    invalid("hypothesis and truth must have at least 2 dimensions, but have ", rank, ".");
  }
  Shape hypothesis = c.as_shape(2);
  Shape truth = c.as_shape(5);
  bool has_rank = hypothesis.has_rank() && truth.has_rank();
  c.output(0) = has_rank ? Shape(result_dims(hypothesis.dims(), truth.dims())) : Shape::unknown();
}

Tensors edit_distance_kernel(KernelContext& c) {
  Dims dims = result_dims(c.input(2).to_ints(), c.input(5).to_ints());
  Tensor distances = Tensor::zeros(DType::kFloat32, dims);
  struct Pair {
    Dims hypothesis;
    Dims truth;
  };
  std::map<int64_t, Pair> pairs;
  Alphabet alphabet;
  auto collect = [&](int first_input, std::string_view name, Dims Pair::*side) {
    Positions positions(c.input(first_input));
    positions.require_within(dims, name);
    for (int64_t entry : positions.sorted_order()) {
      (pairs[offset_of(positions[entry], dims)].*side).push_back(alphabet.symbol_at(c.input(first_input + 1), entry));
    }
  };
  collect(0, "hypothesis_indices", &Pair::hypothesis);
  collect(3, "truth_indices", &Pair::truth);
  bool normalizes = c.attr("normalize").as_bool();
  for (const auto& [offset, pair] : pairs) {
    auto distance = static_cast<float>(distance_between(pair.hypothesis, pair.truth));
    distances.elements<float>()[offset] = normalizes ? distance / static_cast<float>(pair.truth.size()) : distance;
  }
  return {distances};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "EditDistance",
      .schema = "(hypothesis_indices: int64, hypothesis_values: T, hypothesis_shape: int64, truth_indices: int64, "
                "truth_values: T, truth_shape: int64; normalize: bool = true) -> (output: float32) where T: any",
      .shape = edit_distance_shape,
      .gradient = no_gradient,
      .kernel = edit_distance_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
