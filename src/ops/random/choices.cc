// Random choices among given things: an order for rows, and classes by their logits.
#include <limits>
#include <numeric>

#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

uint64_t blocks_for(int64_t words) { return (words + kWordsPerBlock - 1) / kWordsPerBlock; }

// The Fisher-Yates shuffle.
Tensors shuffle_rows(KernelContext& c) {
  const Tensor& rows = c.input(0);
  if (rows.size() <= 1 || rows.dims()[0] <= 1) {
    return {rows};
  }
  int64_t count = rows.dims()[0];
  std::shared_ptr<PhiloxStream> stream = stream_of(c.node(), c.session());
  WordReader reader(*stream, stream->reserve(blocks_for(count - 1)));
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t i = 0; i + 1 < count; ++i) {
    std::swap(order[i], order[i + reader.word() % (count - i)]);
  }
  Tensor shuffled(rows.dtype(), rows.dims());
  int64_t row_size = rows.size() / count;
  for (int64_t i = 0; i < count; ++i) {
    shuffled.copy_from(i * row_size, rows, order[i] * row_size, row_size);
  }
  return {shuffled};
}

// The running sums of one row's unnormalised probabilities. A logit that is not finite counts for nothing.
void accumulate_weights(const Tensor& logits, int64_t row, std::vector<double>& sums) {
  auto class_count = static_cast<int64_t>(sums.size());
  double largest = std::numeric_limits<double>::lowest();
  for (int64_t i = 0; i < class_count; ++i) {
    sums[i] = logits.double_at(row * class_count + i);
    if (std::isfinite(sums[i])) {
      largest = std::max(largest, sums[i]);
    }
  }
  double total = 0;
  for (double& entry : sums) {
    total += std::isfinite(entry) ? std::exp(entry - largest) : 0;
    entry = total;
  }
}

void classes_shape(ShapeContext& c) {
  Shape logits = c.require_rank(0, 2);
  c.require_rank(1, 0);
  std::optional<int64_t> sample_count = c.int_scalar(1);
  if (sample_count && *sample_count < 0) {
    invalid("num_samples is ", *sample_count, ", but cannot be negative.");
  }
  c.output(0) = Shape{logits[0], sample_count.value_or(kUnknown)};
}

Tensors draw_classes(KernelContext& c) {
  const Tensor& logits = c.input(0);
  int64_t row_count = logits.dims()[0];
  int64_t sample_count = c.input(1).int_at(0);
  Tensor classes(DType::kInt64, {row_count, sample_count});
  if (classes.size() > 0) {
    if (logits.dims()[1] == 0) {
      invalid("logits has shape ", Shape(logits.dims()), ", so there is no class to draw.");
    }
    std::shared_ptr<PhiloxStream> stream = stream_of(c);
    uint64_t words_per_row = blocks_for(sample_count) * kWordsPerBlock * 2;
    WordReader reader(*stream, stream->reserve(row_count * words_per_row * kBlocksPerDraw));
    std::vector<double> sums(logits.dims()[1]);
    for (int64_t row = 0; row < row_count; ++row) {
      accumulate_weights(logits, row, sums);
      for (int64_t& drawn : classes.elements<int64_t>().subspan(row * sample_count, sample_count)) {
        drawn = std::upper_bound(sums.begin(), sums.end(), reader.uniform<double>() * sums.back()) - sums.begin();
      }
    }
  }
  DType dtype = c.output_dtype(0);
  return {dtype == DType::kInt64 ? classes : Tensor::of_ints(dtype, classes.dims(), classes.to_ints())};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "RandomShuffle",
      .schema = text("(value: T; ", kSeedAttrs, ") -> (output: T) where T: any"),
      .is_stateful = true,
      .shape = same_as_input,
      .kernel = shuffle_rows,
  });
  ops.add({
      .name = "Multinomial",
      .schema = text("(logits: T, num_samples: static int32; ", kSeedAttrs,
                     ") -> (output: output_dtype) where T: real, output_dtype: index = int64"),
      .is_stateful = true,
      .shape = classes_shape,
      .gradient = no_gradient,
      .kernel = draw_classes,
  });
  ops.add({
      .name = "StatelessMultinomial",
      .schema = "(logits: T, num_samples: static int32, seed: Tseed) -> (output: output_dtype) "
                "where T: real, Tseed: index = int64, output_dtype: index = int64",
      .shape =
          [](ShapeContext& c) {
            require_seed(c, 2);
            classes_shape(c);
          },
      .gradient = no_gradient,
      .kernel = draw_classes,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
