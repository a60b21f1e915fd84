// Turning CTC's logits into label sequences.
#include <algorithm>

#include "ops/ctc/beam_search.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

using Paths = std::vector<DecodedPath>;

// The outputs are lists of indices, values and shapes, with one of each for a path, and then the scores.
void decoder_shape(ShapeContext& c) {
  int paths = c.output_count() / 3;
  for (int path = 0; path < paths; ++path) {
    c.output(path) = {kUnknown, 2};
    c.output(paths + path) = {kUnknown};
    c.output(2 * paths + path) = {2};
  }
  c.output(3 * paths) = {require_frames(c, 1)[1], paths};
}

Tensors decoder_outputs(const std::vector<Paths>& examples, int64_t paths) {
  Tensors outputs(3 * paths);
  Tensor scores(DType::kFloat32, {std::ssize(examples), paths});
  for (int64_t path = 0; path < paths; ++path) {
    Dims indices;
    Dims values;
    int64_t longest = 0;
    for (int64_t example = 0; example < std::ssize(examples); ++example) {
      const auto& [labels, score] = examples[example][path];
      for (int64_t i = 0; i < std::ssize(labels); ++i) {
        indices.insert(indices.end(), {example, i});
        values.push_back(labels[i]);
      }
      longest = std::max(longest, std::ssize(labels));
      scores.elements<float>()[example * paths + path] = score;
    }
    outputs[path] = Tensor::of_ints(DType::kInt64, {std::ssize(values), 2}, indices);
    outputs[paths + path] = int64_vector(values);
    outputs[2 * paths + path] = int64_vector({std::ssize(examples), longest});
  }
  outputs.push_back(scores);
  return outputs;
}

void merge_repeats(Dims& labels) { labels.erase(std::unique(labels.begin(), labels.end()), labels.end()); }

Tensors greedy_kernel(KernelContext& c) {
  Frames frames(c.input(0), c.input(1), ErrorCode::kFailedPrecondition);
  bool merges = c.attr("merge_repeated").as_bool();
  std::vector<Paths> examples(frames.batch_size(), Paths(1));
  frames.for_each_example(frames.classes() / 4, [&](int64_t example) {
    DecodedPath& path = examples[example][0];
    for (int64_t time = 0; time < frames.length(example); ++time) {
      std::span<const float> logits = frames.logits(time, example);
      auto best = std::max_element(logits.begin(), logits.end());
      path.labels.push_back(best - logits.begin());
      path.score -= *best;
    }
    if (merges) {
      merge_repeats(path.labels);
    }
    std::erase(path.labels, frames.blank());
  });
  return decoder_outputs(examples, 1);
}

Tensors beam_search_kernel(KernelContext& c) {
  Frames frames(c.input(0), c.input(1), ErrorCode::kFailedPrecondition);
  int64_t width = c.attr("beam_width").as_int();
  int64_t count = c.attr("top_paths").as_int();
  if (count > width) {
    invalid("top_paths is ", count, ", but a beam_width of ", width, " keeps no more than that many.");
  }
  std::vector<Paths> examples(frames.batch_size());
  frames.for_each_example(std::max(frames.classes(), width),
                          [&](int64_t example) { examples[example] = search_beam(frames, example, width, count); });
  for (int64_t example = 0; example < frames.batch_size(); ++example) {
    if (std::ssize(examples[example]) < count) {
      invalid("top_paths is ", count, ", but example ", example, " has only ", examples[example].size(),
              " possible paths in its ", frames.length(example), " time steps.");
    }
    if (c.attr("merge_repeated").as_bool()) {
      for (DecodedPath& path : examples[example]) {
        merge_repeats(path.labels);
      }
    }
  }
  return decoder_outputs(examples, count);
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "CTCGreedyDecoder",
      .schema = "(inputs: float32, sequence_length: int32; merge_repeated: bool = false) -> "
                "(decoded_indices: int64, decoded_values: int64, decoded_shape: int64, log_probability: float32)",
      .shape = decoder_shape,
      .gradient = no_gradient,
      .kernel = greedy_kernel,
  });
  ops.add({
      .name = "CTCBeamSearchDecoder",
      .schema = "(inputs: float32, sequence_length: int32; beam_width: int >= 1, top_paths: int >= 1, "
                "merge_repeated: bool = true) -> (decoded_indices: top_paths * int64, "
                "decoded_values: top_paths * int64, decoded_shape: top_paths * int64, log_probability: float32)",
      .shape = decoder_shape,
      .gradient = no_gradient,
      .kernel = beam_search_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
