// Normal numbers that are drawn again until they lie within two standard deviations.
#include "base/parallel.h"
#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

constexpr int kCutoff = 2;
constexpr uint64_t kBlocksPerKeptDraw = 64;
constexpr int64_t kGroupsPerTask = 1024;

// Each group of results, a block's worth, starts at its own place in the stream, so threads do not change the numbers.
template <class Real>
void fill_truncated(std::span<Real> results, PhiloxStream& stream) {
  constexpr int64_t kGroupSize = sizeof(PhiloxBlock) / sizeof(Real);
  auto count = static_cast<int64_t>(results.size());
  uint64_t first_block = stream.reserve(count * kBlocksPerDraw);
  parallel_for((count + kGroupSize - 1) / kGroupSize, kGroupsPerTask, [&](int64_t first_group, int64_t end_group) {
    for (int64_t group = first_group; group < end_group; ++group) {
      int64_t next = group * kGroupSize;
      int64_t end = std::min(next + kGroupSize, count);
      WordReader reader(stream, first_block + next * kBlocksPerKeptDraw);
      while (next < end) {
        for (Real draw : reader.normal_pair<Real>()) {
          if (next < end && std::abs(draw) < kCutoff) {
            results[next++] = draw;
          }
        }
      }
    }
  });
}

Tensors draw_truncated(KernelContext& c) {
  Tensor draws(ir::compute_dtype(c.output_dtype(0)), c.input(0).to_ints());
  std::shared_ptr<PhiloxStream> stream = stream_of(c);
  if (draws.dtype() == DType::kFloat64) {
    fill_truncated(draws.elements<double>(), *stream);
  } else {
    fill_truncated(draws.elements<float>(), *stream);
  }
  return {rounded_to(c.output_dtype(0), draws)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "TruncatedNormal",
      .schema = text("(shape: static T; ", kSeedAttrs, ") -> (output: dtype) where dtype: floating, T: index"),
      .is_stateful = true,
      .shape = requested_shape,
      .gradient = no_gradient,
      .kernel = draw_truncated,
  });
  ops.add({
      .name = "StatelessTruncatedNormal",
      .schema = std::string(kStatelessFloatsSchema),
      .shape = stateless_shape,
      .gradient = no_gradient,
      .kernel = draw_truncated,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
