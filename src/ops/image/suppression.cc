// Non-max suppression: keep the best-scoring boxes, and drop those that overlap a kept one too much.
#include <algorithm>
#include <limits>

#include "base/function_ref.h"
#include "ops/image/image_rules.h"

namespace graphmill::ops {
namespace {

enum Input { kBoxes, kScores, kMaxOutputSize, kOverlapThreshold, kScoreThreshold };

struct Extent {
  Extent(double a, double b) : low(static_cast<float>(std::min(a, b))), high(static_cast<float>(std::max(a, b))) {}
  float length() const { return high - low; }
  float shared_with(Extent other) const {
    return std::max(std::min(high, other.high) - std::max(low, other.low), 0.0F);
  }

  float low;
  float high;
};

struct Rectangle {
  float area() const { return rows.length() * columns.length(); }

  Extent rows;
  Extent columns;
};

float intersection_over_union(const Rectangle& a, const Rectangle& b) {
  float shared = a.rows.shared_with(b.rows) * a.columns.shared_with(b.columns);
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

// Best first, and equal scores in their own order.
Dims ranked_candidates(const KernelContext& c) {
  double least = c.input_count() > kScoreThreshold ? c.input(kScoreThreshold).double_at(0)
                                                   : -std::numeric_limits<double>::infinity();
  std::vector<double> scores(c.input(kScores).size());
  Dims candidates;
  for (int64_t i = 0; i < std::ssize(scores); ++i) {
    scores[i] = c.input(kScores).double_at(i);
    if (scores[i] > least) {
      candidates.push_back(i);
    }
  }
  std::ranges::stable_sort(candidates, [&](int64_t a, int64_t b) { return scores[a] > scores[b]; });
  return candidates;
}

Dims survivors(const KernelContext& c, FunctionRef<bool(int64_t candidate, int64_t kept)> suppresses) {
  int64_t limit = c.input(kMaxOutputSize).int_at(0);
  Dims kept;
  for (int64_t candidate : ranked_candidates(c)) {
    if (std::ssize(kept) >= limit) {
      break;
    }
    if (std::ranges::none_of(kept, [&](int64_t better) { return suppresses(candidate, better); })) {
      kept.push_back(candidate);
    }
  }
  return kept;
}

Dims surviving_boxes(const KernelContext& c) {
  double threshold = c.input_count() > kOverlapThreshold ? c.input(kOverlapThreshold).double_at(0)
                                                         : c.attr("iou_threshold").as_float();
  if (std::clamp(threshold, 0.0, 1.0) != threshold) {
    invalid("iou_threshold is ", threshold, ", but must be from 0 to 1.");
  }
  const Tensor& corners = c.input(kBoxes);
  std::vector<Rectangle> boxes;
  for (int64_t at = 0; at < corners.size(); at += kBoxCoordinates) {
    boxes.push_back({Extent(corners.double_at(at), corners.double_at(at + 2)),
                     Extent(corners.double_at(at + 1), corners.double_at(at + 3))});
  }
  return survivors(c, [&](int64_t a, int64_t b) { return intersection_over_union(boxes[a], boxes[b]) > threshold; });
}

Tensor index_vector(const Dims& indices) { return Tensor::of_ints(DType::kInt32, {std::ssize(indices)}, indices); }

Tensors suppress_boxes(KernelContext& c) { return {index_vector(surviving_boxes(c))}; }

Tensors suppress_and_pad(KernelContext& c) {
  Tensor kept = index_vector(surviving_boxes(c));
  Tensor count = Tensor::of_ints(DType::kInt32, {}, {kept.size()});
  if (!c.attr("pad_to_max_output_size").as_bool()) {
    return {kept, count};
  }
  Tensor padded = Tensor::zeros(DType::kInt32, {c.input(kMaxOutputSize).int_at(0)});
  padded.copy_from(0, kept, 0, kept.size());
  return {padded, count};
}

Tensors suppress_by_overlaps(KernelContext& c) {
  std::span<const float> overlaps = c.input(kBoxes).elements<const float>();
  int64_t count = c.input(kScores).size();
  double threshold = c.input(kOverlapThreshold).double_at(0);
  return {index_vector(survivors(c, [&](int64_t a, int64_t b) { return overlaps[a * count + b] > threshold; }))};
}

void selection_shape(ShapeContext& c) {
  c.require_rank(kScores, 1);
  shared_count(c, kBoxes, kScores);
  for (int i = kMaxOutputSize; i < c.input_count(); ++i) {
    c.require_rank(i, 0);
  }
  c.output(0) = Shape{kUnknown};
}

void boxes_shape(ShapeContext& c) {
  require_boxes(c, kBoxes, 2);
  selection_shape(c);
}

void padded_shape(ShapeContext& c) {
  boxes_shape(c);
  c.output(1) = Shape();
  std::optional<int64_t> limit = c.int_scalar(kMaxOutputSize);
  if (limit && c.attr("pad_to_max_output_size").as_bool()) {
    if (*limit < 0) {
      invalid("max_output_size is ", *limit, ", but cannot be negative.");
    }
    c.output(0) = Shape{*limit};
  }
}

void overlaps_shape(ShapeContext& c) {
  Shape overlaps = c.require_rank(kBoxes, 2);
  if (!merge_extents(overlaps[0], overlaps[1])) {
    invalid("overlaps must be square, but has shape ", overlaps, ".");
  }
  selection_shape(c);
}

void add_ops(OpRegistry& ops) {
  auto add = [&](const char* name, std::string schema, ShapeRule shape, HostKernel kernel) {
    ops.add({
        .name = name,
        .schema = std::move(schema),
        .shape = std::move(shape),
        .gradient = no_gradient,
        .kernel = std::move(kernel),
    });
  };
  const char* inputs = "(boxes: T, scores: T, max_output_size: int32, iou_threshold: float32";
  const char* types = " where T: float16 | float32 = float32";
  add("NonMaxSuppression",
      "(boxes: float32, scores: float32, max_output_size: int32; iou_threshold: float = 0.5) "
      "-> (selected_indices: int32)",
      boxes_shape, suppress_boxes);
  add("NonMaxSuppressionV2", text(inputs, ") -> (selected_indices: int32)", types), boxes_shape, suppress_boxes);
  add("NonMaxSuppressionV3", text(inputs, ", score_threshold: float32) -> (selected_indices: int32)", types),
      boxes_shape, suppress_boxes);
  add("NonMaxSuppressionV4",
      text(inputs, ", score_threshold: float32; pad_to_max_output_size: bool = false) ",
           "-> (selected_indices: int32, valid_outputs: int32)", types),
      padded_shape, suppress_and_pad);
  add("NonMaxSuppressionWithOverlaps",
      "(overlaps: float32, scores: float32, max_output_size: int32, overlap_threshold: float32, "
      "score_threshold: float32) -> (selected_indices: int32)",
      overlaps_shape, suppress_by_overlaps);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
