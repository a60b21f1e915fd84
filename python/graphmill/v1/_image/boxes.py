"""Bounding boxes, each given as [top, left, bottom, right]."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("image.crop_and_resize")
def crop_and_resize(
    image: TensorLike,
    boxes: TensorLike,
    box_ind: TensorLike | None = None,
    crop_size: TensorLike | None = None,
    method: str = "bilinear",
    extrapolation_value: float = 0,
    name: str | None = None,
    box_indices: TensorLike | None = None,
) -> Tensor:
    """Samples a grid of `crop_size` from each box, in the image that `box_ind` names. Coordinates run from 0 to 1."""
    images = pick_alias("box_indices", box_indices, "box_ind", box_ind)
    return apply_tensor_op(
        "CropAndResize",
        image,
        boxes,
        images,
        crop_size,
        method=method,
        extrapolation_value=extrapolation_value,
        name=name,
    )


@export("image.non_max_suppression")
def non_max_suppression(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    name: str | None = None,
) -> Tensor:
    """Returns the indices of the best boxes, best first, without those that overlap a better one too much."""
    with name_scope(name, "non_max_suppression", [boxes, scores]):
        return apply_tensor_op("NonMaxSuppressionV3", boxes, scores, max_output_size, iou_threshold, score_threshold)


@export("image.non_max_suppression_padded")
def non_max_suppression_padded(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    pad_to_max_output_size: bool = False,
    name: str | None = None,
) -> Any:
    """Returns the indices of non_max_suppression, padded with zeros if asked, and how many of them count."""
    with name_scope(name, "non_max_suppression_padded", [boxes, scores]):
        inputs = boxes, scores, max_output_size, iou_threshold, score_threshold
        return apply_op("NonMaxSuppressionV4", *inputs, pad_to_max_output_size=pad_to_max_output_size)


@export("image.non_max_suppression_overlaps")
def non_max_suppression_overlaps(
    overlaps: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    overlap_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    name: str | None = None,
) -> Tensor:
    """non_max_suppression, given a square matrix of the overlaps in place of the boxes."""
    with name_scope(name, "non_max_suppression_overlaps", [overlaps, scores]):
        return apply_tensor_op(
            "NonMaxSuppressionWithOverlaps", overlaps, scores, max_output_size, overlap_threshold, score_threshold
        )


@export("image.combined_non_max_suppression")
def combined_non_max_suppression(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size_per_class: TensorLike,
    max_total_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    pad_per_class: bool = False,
    clip_boxes: bool = True,
    name: str | None = None,
) -> Any:
    """Suppresses within each class of each image. Returns the best boxes, scores and classes, padded, and a count."""
    with name_scope(name, "combined_non_max_suppression", [boxes, scores]):
        inputs = boxes, scores, max_output_size_per_class, max_total_size, iou_threshold, score_threshold
        return apply_op("CombinedNonMaxSuppression", *inputs, pad_per_class=pad_per_class, clip_boxes=clip_boxes)


@export("image.draw_bounding_boxes")
def draw_bounding_boxes(
    images: TensorLike, boxes: TensorLike, name: str | None = None, colors: TensorLike | None = None
) -> Tensor:
    """Outlines each image's boxes on a copy of it, taking the rows of `colors` in turn."""
    if colors is None:
        return apply_tensor_op("DrawBoundingBoxes", images, boxes, name=name)
    return apply_tensor_op("DrawBoundingBoxesV2", images, boxes, colors, name=name)


@export("image.sample_distorted_bounding_box")
def sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: int | None = None,
    seed2: int | None = None,
    min_object_covered: TensorLike = 0.1,
    aspect_ratio_range: Sequence[float] | None = None,
    area_range: Sequence[float] | None = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Any:
    """Draws a crop that shows enough of one of the boxes. Returns its begin and size for tf.slice, and it as a box."""
    with name_scope(name, "sample_distorted_bounding_box", [image_size, bounding_boxes]):
        return apply_op(
            "SampleDistortedBoundingBoxV2",
            image_size,
            bounding_boxes,
            min_object_covered,
            seed=seed,
            seed2=seed2,
            aspect_ratio_range=aspect_ratio_range,
            area_range=area_range,
            max_attempts=max_attempts,
            use_image_if_no_bounding_boxes=use_image_if_no_bounding_boxes,
        )
