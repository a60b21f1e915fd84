"""The ops of tf.summary. Each returns a serialized Summary, whose tag is its own unique name."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._protos import messages
from graphmill.v1._summary.naming import Collections, clean_tag, collect, summary_scope


def _summarize(
    op_type: str, name: str, family: str | None, collections: Collections, *inputs: Any, **attrs: Any
) -> Tensor:
    with summary_scope(name, family, values=inputs) as (tag, scope):
        return collect(apply_tensor_op(op_type, tag, *inputs, name=scope, **attrs), collections)


@export("summary.scalar")
def scalar(name: str, tensor: TensorLike, collections: Collections = None, family: str | None = None) -> Tensor:
    """Summarizes one number. A `family` starts the tag, and so chooses its group in TensorBoard."""
    return _summarize("ScalarSummary", name, family, collections, tensor)


@export("summary.histogram")
def histogram(name: str, values: TensorLike, collections: Collections = None, family: str | None = None) -> Tensor:
    """Summarizes how the values are distributed. They must be finite."""
    return _summarize("HistogramSummary", name, family, collections, values)


@export("summary.image")
def image(
    name: str, tensor: TensorLike, max_outputs: int = 3, collections: Collections = None, family: str | None = None
) -> Tensor:
    """Summarizes the first images of a batch of shape [batch, height, width, 1, 3 or 4].

    Each float image is scaled so that its largest value is white, or if it has a negative value so that zero is grey.
    """
    return _summarize("ImageSummary", name, family, collections, tensor, max_images=max_outputs)


@export("summary.audio")
def audio(
    name: str,
    tensor: TensorLike,
    sample_rate: TensorLike,
    max_outputs: int = 3,
    collections: Collections = None,
    family: str | None = None,
) -> Tensor:
    """Summarizes the first sounds of a batch of shape [batch, frames] or [batch, frames, channels], in [-1, 1]."""
    return _summarize("AudioSummaryV2", name, family, collections, tensor, sample_rate, max_outputs=max_outputs)


@export("summary.tensor_summary")
def tensor_summary(
    name: str,
    tensor: TensorLike,
    summary_description: str | None = None,
    collections: Collections = None,
    summary_metadata: Any = None,
    family: str | None = None,
    display_name: str | None = None,
) -> Tensor:
    """Summarizes a whole tensor, for the TensorBoard plugin that `summary_metadata` names."""
    metadata = messages.SummaryMetadata(summary_description=summary_description, display_name=display_name)
    # When messages are joined, the later one's fields win.
    given = b"" if summary_metadata is None else summary_metadata.SerializeToString()
    return _summarize("TensorSummaryV2", name, family, collections, tensor, given + metadata.SerializeToString())


@export("summary.text")
def text(name: str, tensor: TensorLike, collections: Collections = None) -> Tensor:
    """Summarizes strings, which TensorBoard shows as Markdown: one, a list or a table."""
    strings = tf.convert_to_tensor(tensor)
    if strings.dtype.base_dtype != tf.string:
        raise ValueError(
            f"A text summary takes strings, but '{strings.name}' is {strings.dtype.name}: use tf.as_string."
        )
    metadata = messages.SummaryMetadata(plugin_data={"plugin_name": "text"})
    return tensor_summary(name, strings, collections=collections, summary_metadata=metadata)


@export("summary.merge")
def merge(inputs: Iterable[TensorLike], collections: Collections = None, name: str | None = None) -> Tensor:
    """Joins summaries into one. Running it fails if two have the same tag."""
    name = clean_tag(name)
    summaries = list(inputs)
    with tf.name_scope(name, "Merge", summaries):
        return collect(apply_tensor_op("MergeSummary", summaries, name=name), collections, ())


@export("summary.merge_all")
def merge_all(key: str = GraphKeys.SUMMARIES, scope: str | None = None, name: str | None = None) -> Tensor | None:
    """Joins the summaries of a collection whose names match `scope`. Returns None if there are none."""
    summaries = tf.get_collection(key, scope)
    return merge(summaries, name=name) if summaries else None


@export("summary.get_summary_description")
def get_summary_description(node_def: Any) -> Any:
    """Returns the SummaryDescription that a TensorSummary node holds as JSON."""
    from google.protobuf import json_format

    if node_def.op != "TensorSummary":
        raise ValueError(f"Only a TensorSummary has a description, but '{node_def.name}' is a {node_def.op}.")
    return json_format.Parse(node_def.attr["description"].s, messages.SummaryDescription())
