"""The summaries of TensorFlow 0.x, also in contrib.deprecated. Their tags are tensors, which no scope changes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._summary.naming import Collections, collect


def _summarize(op_type: str, name: str | None, collections: Collections, *inputs: Any, **attrs: Any) -> Tensor:
    with tf.name_scope(name, op_type.removesuffix("V2"), inputs) as scope:
        return collect(apply_tensor_op(op_type, *inputs, name=scope, **attrs), collections)


@entry_point
def scalar_summary(
    tags: TensorLike, values: TensorLike, collections: Collections = None, name: str | None = None
) -> Tensor:
    """Summarizes one number for each tag."""
    return _summarize("ScalarSummary", name, collections, tags, values)


@entry_point
def histogram_summary(
    tag: TensorLike, values: TensorLike, collections: Collections = None, name: str | None = None
) -> Tensor:
    """Summarizes how the values are distributed."""
    return _summarize("HistogramSummary", name, collections, tag, values)


@entry_point
def image_summary(
    tag: TensorLike, tensor: TensorLike, max_images: int = 3, collections: Collections = None, name: str | None = None
) -> Tensor:
    """Summarizes the first images of a batch."""
    return _summarize("ImageSummary", name, collections, tag, tensor, max_images=max_images)


@entry_point
def audio_summary(
    tag: TensorLike,
    tensor: TensorLike,
    sample_rate: TensorLike,
    max_outputs: int = 3,
    collections: Collections = None,
    name: str | None = None,
) -> Tensor:
    """Summarizes the first sounds of a batch."""
    return _summarize("AudioSummaryV2", name, collections, tag, tensor, sample_rate, max_outputs=max_outputs)


@entry_point
def tensor_summary(
    display_name: str,
    tensor: TensorLike,
    description: str = "",
    labels: Iterable[str] | None = None,
    collections: Collections = None,
    name: str | None = None,
) -> Tensor:
    """Summarizes a whole tensor. The rest is kept with its node in the graph."""
    attrs = {"display_name": display_name, "description": description, "labels": list(labels or ())}
    return _summarize("TensorSummary", name, collections, tensor, **attrs)


@entry_point
def merge_summary(inputs: Iterable[TensorLike], collections: Collections = None, name: str | None = None) -> Tensor:
    """Joins summaries into one."""
    summaries = list(inputs)
    with tf.name_scope(name, "MergeSummary", summaries):
        return collect(apply_tensor_op("MergeSummary", summaries, name=name), collections, ())


@entry_point
def merge_all_summaries(key: str = GraphKeys.SUMMARIES) -> Tensor | None:
    """Joins the summaries of a collection. Returns None if there are none."""
    summaries = tf.get_collection(key)
    return merge_summary(summaries) if summaries else None
