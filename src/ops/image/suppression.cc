// Non-max suppression: keep the best-scoring boxes, and drop those that overlap a kept one too much.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/function_ref.h"
#include "ops/image/image_rules.h"

namespace graphmill::ops {
namespace {

enum Input { kBoxes, kScores, kMaxOutputSize, kOverlapThreshold, kScoreThreshold, kSigma };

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

// `count` elements, `step` apart.
std::vector<double> scores_from(const Tensor& all, int64_t first, int64_t count, int64_t step) {
  std::vector<double> scores(count);
  for (int64_t i = 0; i < count; ++i) {
    scores[i] = all.double_at(first + i * step);
  }
  return scores;
}

// `count` boxes, `step` boxes apart.
std::vector<Rectangle> boxes_from(const Tensor& corners, int64_t first, int64_t count, int64_t step) {
  std::vector<Rectangle> boxes;
  for (int64_t i = 0; i < count; ++i) {
    int64_t at = (first + i * step) * kBoxCoordinates;
    boxes.push_back({Extent(corners.double_at(at), corners.double_at(at + 2)),
                     Extent(corners.double_at(at + 1), corners.double_at(at + 3))});
  }
  return boxes;
}

struct Limits {
  int64_t count;
  double overlap;
  double least_score;
};

Limits limits_of(const KernelContext& c) {
  return {
      .count = c.input(kMaxOutputSize).int_at(0),
      .overlap = c.input_count() > kOverlapThreshold ? c.input(kOverlapThreshold).double_at(0)
                                                     : c.attr("iou_threshold").as_float(),
      .least_score = c.input_count() > kScoreThreshold ? c.input(kScoreThreshold).double_at(0)
                                                       : -std::numeric_limits<double>::infinity(),
  };
}

// Best first, and equal scores in their own order.
Dims survivors(const std::vector<double>& scores, Limits limits,
               FunctionRef<float(int64_t candidate, int64_t kept)> overlap) {
  Dims candidates;
  for (int64_t i = 0; i < std::ssize(scores); ++i) {
    if (scores[i] > limits.least_score) {
      candidates.push_back(i);
    }
  }
  std::ranges::stable_sort(candidates, [&](int64_t a, int64_t b) { return scores[a] > scores[b]; });
  Dims kept;
  for (int64_t candidate : candidates) {
    if (std::ssize(kept) >= limits.count) {
      break;
    }
    if (std::ranges::none_of(kept, [&](int64_t better) { return overlap(candidate, better) > limits.overlap; })) {
      kept.push_back(candidate);
    }
  }
  return kept;
}

Dims surviving_boxes(const std::vector<Rectangle>& boxes, const std::vector<double>& scores, Limits limits) {
  if (std::clamp(limits.overlap, 0.0, 1.0) != limits.overlap) {
    invalid("iou_threshold is ", limits.overlap, ", but must be from 0 to 1.");
  }
  return survivors(scores, limits, [&](int64_t a, int64_t b) { return intersection_over_union(boxes[a], boxes[b]); });
}

Dims surviving_boxes(const KernelContext& c) {
  int64_t count = c.input(kScores).size();
  return surviving_boxes(boxes_from(c.input(kBoxes), 0, count, 1), scores_from(c.input(kScores), 0, count, 1),
                         limits_of(c));
}

Tensor index_vector(const Dims& indices) { return Tensor::of_ints(DType::kInt32, {std::ssize(indices)}, indices); }

Tensors suppress_boxes(KernelContext& c) { return {index_vector(surviving_boxes(c))}; }

// The vectors, padded if the node asks for that, and then their length.
Tensors with_count(const KernelContext& c, Tensors vectors) {
  const int64_t count = vectors[0].size();
  if (c.attr("pad_to_max_output_size").as_bool()) {
    for (Tensor& vector : vectors) {
      Tensor padded = Tensor::zeros(vector.dtype(), {c.input(kMaxOutputSize).int_at(0)});
      padded.copy_from(0, vector, 0, count);
      vector = padded;
    }
  }
  vectors.push_back(Tensor::of_ints(DType::kInt32, {}, {count}));
  return vectors;
}

Tensors suppress_and_pad(KernelContext& c) { return with_count(c, suppress_boxes(c)); }

// Soft-NMS (Bodla et al., 2017): a kept box lowers the scores of those that it overlaps, instead of dropping them.
Dims fading_survivors(const KernelContext& c, double sigma, std::vector<double>& scores) {
  const Limits limits = limits_of(c);
  const std::vector<Rectangle> boxes = boxes_from(c.input(kBoxes), 0, std::ssize(scores), 1);
  Dims candidates(scores.size());
  std::iota(candidates.begin(), candidates.end(), 0);
  Dims kept;
  while (std::ssize(kept) < limits.count) {
    std::erase_if(candidates, [&](int64_t box) { return scores[box] <= limits.least_score; });
    if (candidates.empty()) {
      break;
    }
    auto best = std::ranges::max_element(candidates, {}, [&](int64_t box) { return scores[box]; });
    kept.push_back(*best);
    candidates.erase(best);
    for (int64_t box : candidates) {
      const double overlap = intersection_over_union(boxes[box], boxes[kept.back()]);
      scores[box] *= std::exp(-0.5 * overlap * overlap / sigma);
    }
  }
  return kept;
}

Tensors suppress_with_scores(KernelContext& c) {
  const double sigma = c.input(kSigma).double_at(0);
  if (sigma < 0) {
    invalid("soft_nms_sigma is ", sigma, ", but cannot be negative.");
  }
  std::vector<double> scores = scores_from(c.input(kScores), 0, c.input(kScores).size(), 1);
  const Dims kept = sigma > 0 ? fading_survivors(c, sigma, scores) : surviving_boxes(c);
  std::vector<double> kept_scores;
  for (int64_t box : kept) {
    kept_scores.push_back(scores[box]);
  }
  return with_count(c, {index_vector(kept), Tensor::of_doubles(c.output_dtype(1), {std::ssize(kept)}, kept_scores)});
}

Tensors suppress_by_overlaps(KernelContext& c) {
  std::span<const float> overlaps = c.input(kBoxes).elements<const float>();
  int64_t count = c.input(kScores).size();
  auto overlap = [&](int64_t a, int64_t b) { return overlaps[a * count + b]; };
  return {index_vector(survivors(scores_from(c.input(kScores), 0, count, 1), limits_of(c), overlap))};
}

struct Detection {
  int64_t box;  // Among all the boxes of the batch.
  double score;
  int64_t label;
};

// What survives in each class of one image, best first. The classes share their boxes, or each has its own.
std::vector<Detection> detections_in(const KernelContext& c, int64_t image) {
  int64_t count = c.input(kScores).dims()[1];
  int64_t labels = c.input(kScores).dims()[2];
  int64_t variants = c.input(kBoxes).dims()[2];
  Limits limits = {c.input(2).int_at(0), c.input(4).double_at(0), c.input(5).double_at(0)};
  std::vector<Detection> detections;
  for (int64_t label = 0; label < labels; ++label) {
    int64_t first_box = image * count * variants + label % variants;
    std::vector<double> scores = scores_from(c.input(kScores), image * count * labels + label, count, labels);
    for (int64_t kept : surviving_boxes(boxes_from(c.input(kBoxes), first_box, count, variants), scores, limits)) {
      detections.push_back({first_box + kept * variants, scores[kept], label});
    }
  }
  std::ranges::stable_sort(detections, std::greater(), &Detection::score);
  return detections;
}

int64_t detection_slots(const Node& node, int64_t per_class, int64_t total, int64_t labels) {
  if (!node.attrs["pad_per_class"].as_bool()) {
    return total;
  }
  return std::min(total, multiply_extents(std::max<int64_t>(per_class, 0), labels));
}

Tensors suppress_by_class(KernelContext& c) {
  int64_t batch = c.input(kScores).dims()[0];
  int64_t slots = detection_slots(c.node(), c.input(2).int_at(0), c.input(3).int_at(0), c.input(kScores).dims()[2]);
  Tensor boxes = Tensor::zeros(DType::kFloat32, {batch, slots, kBoxCoordinates});
  Tensor scores = Tensor::zeros(DType::kFloat32, {batch, slots});
  Tensor labels = Tensor::zeros(DType::kFloat32, {batch, slots});
  Dims counts;
  for (int64_t image = 0; image < batch; ++image) {
    std::vector<Detection> detections = detections_in(c, image);
    counts.push_back(std::min<int64_t>(std::ssize(detections), slots));
    for (int64_t i = 0; i < counts.back(); ++i) {
      int64_t slot = image * slots + i;
      boxes.copy_from(slot * kBoxCoordinates, c.input(kBoxes), detections[i].box * kBoxCoordinates, kBoxCoordinates);
      scores.elements<float>()[slot] = static_cast<float>(detections[i].score);
      labels.elements<float>()[slot] = static_cast<float>(detections[i].label);
    }
  }
  if (c.attr("clip_boxes").as_bool()) {
    for (float& coordinate : boxes.elements<float>()) {
      coordinate = std::clamp(coordinate, 0.0F, 1.0F);
    }
  }
  return {boxes, scores, labels, index_vector(counts)};
}

void by_class_shape(ShapeContext& c) {
  Shape boxes = require_boxes(c, kBoxes, 4);
  Shape scores = require_compatible(c.input(kScores), {boxes[0], boxes[1], kUnknown},
                                    "scores must hold a row of classes for each box");
  if (boxes[2] != 1 && !merge_extents(boxes[2], scores[2])) {
    invalid("boxes has ", boxes[2], " variants of each box, but needs 1, or one for each of the ", scores[2],
            " classes.");
  }
  for (int i = 2; i < c.input_count(); ++i) {
    c.require_rank(i, 0);
  }
  std::optional<int64_t> per_class = c.int_scalar(2);
  std::optional<int64_t> total = c.int_scalar(3);
  if (total && *total < 1) {
    invalid("max_total_size is ", *total, ", but must be positive.");
  }
  bool is_known = total && (per_class || !c.attr("pad_per_class").as_bool());
  int64_t slots = is_known ? detection_slots(c.node(), per_class.value_or(0), *total, scores[2]) : kUnknown;
  c.output(0) = {scores[0], slots, kBoxCoordinates};
  c.output(1) = {scores[0], slots};
  c.output(2) = {scores[0], slots};
  c.output(3) = Shape{scores[0]};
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
  std::optional<int64_t> limit = c.int_scalar(kMaxOutputSize);
  if (limit && c.attr("pad_to_max_output_size").as_bool()) {
    if (*limit < 0) {
      invalid("max_output_size is ", *limit, ", but cannot be negative.");
    }
    c.output(0) = Shape{*limit};
  }
  c.output(1) = c.output(0);  // The scores, if the op gives them.
  c.output(c.output_count() - 1) = Shape();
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
  add("NonMaxSuppressionV5",
      text("(boxes: T, scores: T, max_output_size: int32, iou_threshold: T, score_threshold: T, soft_nms_sigma: T; ",
           "pad_to_max_output_size: bool = false) ",
           "-> (selected_indices: int32, selected_scores: T, valid_outputs: int32)", types),
      padded_shape, suppress_with_scores);
  add("NonMaxSuppressionWithOverlaps",
      "(overlaps: float32, scores: float32, max_output_size: int32, overlap_threshold: float32, "
      "score_threshold: float32) -> (selected_indices: int32)",
      overlaps_shape, suppress_by_overlaps);
  add("CombinedNonMaxSuppression",
      "(boxes: float32, scores: float32, max_output_size_per_class: int32, max_total_size: int32, "
      "iou_threshold: float32, score_threshold: float32; pad_per_class: bool = false, clip_boxes: bool = true) "
      "-> (nmsed_boxes: float32, nmsed_scores: float32, nmsed_classes: float32, valid_detections: int32)",
      by_class_shape, suppress_by_class);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
