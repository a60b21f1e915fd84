// The last step of tf.contrib.seq2seq's beam search: follows each beam back through its parents.
#include <algorithm>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

void tree_shape(ShapeContext& c) {
  c.output(0) =
      require_compatible(c.require_rank(1, 3), c.require_rank(0, 3), "parent_ids must have the shape of step_ids");
  require_compatible(c.input(2), {c.output(0)[1]}, "max_sequence_lengths must hold a length for each batch entry");
  c.require_rank(3, 0);
}

Tensors tree_kernel(KernelContext& c) {
  const Dims& dims = c.input(0).dims();  // [steps, batch, beams]
  std::span<const int32_t> tokens = c.input(0).elements<const int32_t>();
  std::span<const int32_t> parents = c.input(1).elements<const int32_t>();
  int32_t end_token = c.input(3).elements<int32_t>()[0];
  Tensor result(DType::kInt32, dims);
  std::span<int32_t> paths = result.elements<int32_t>();
  std::ranges::fill(paths, end_token);
  for (int64_t entry = 0; entry < dims[1]; ++entry) {
    auto at = [&](int64_t step, int64_t beam) { return (step * dims[1] + entry) * dims[2] + beam; };
    int64_t length = std::min(dims[0], c.input(2).int_at(entry));
    for (int64_t beam = 0; beam < dims[2] && length > 0; ++beam) {
      for (int64_t step = length - 1, source = beam; step >= 0; source = parents[at(step--, source)]) {
        if (source < 0 || source >= dims[2]) {
          invalid("parent_ids holds ", source, " at step ", step + 1, " of batch entry ", entry, ", but there are ",
                  dims[2], " beams.");
        }
        paths[at(step, beam)] = tokens[at(step, source)];
      }
      for (int64_t step = 1; step < length; ++step) {
        if (paths[at(step - 1, beam)] == end_token) {
          paths[at(step, beam)] = end_token;
        }
      }
    }
  }
  return {result};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "GatherTree",
      .schema = "(step_ids: T, parent_ids: T, max_sequence_lengths: int32, end_token: T) -> (beams: T) where T: int32",
      .shape = tree_shape,
      .gradient = no_gradient,
      .kernel = tree_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
