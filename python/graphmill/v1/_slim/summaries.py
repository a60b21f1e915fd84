"""Functions that summarize tensors under their own names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value, namespace
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._slim.names import layers_export

Summarizer = Callable[[Any], Any]

_SLIM = "contrib.slim.summaries"

export_value(namespace("summary"), "contrib.slim.summary")
export_value(namespace(_SLIM), "contrib.slim.python.slim.summaries")


@layers_export("summaries")
def summarize_tensor(tensor: Any, tag: str | None = None) -> Any:
    """Returns a scalar summary of a scalar, and a histogram of any other tensor."""
    summarize = tf.summary.scalar if tensor.shape.ndims == 0 else tf.summary.histogram
    return summarize(tag or f"{tensor.op.name}_summary", tensor)


@layers_export("summaries")
def summarize_activation(op: Any) -> Any:
    """Returns a histogram of a tensor. For a rectifier, it also summarizes the share of values at each bound."""
    bounds = {"Relu": {"zeros": 0}, "Relu6": {"zeros": 0, "sixes": 6}}.get(op.op.type, {})
    for word, bound in bounds.items():
        tf.summary.scalar(f"{op.op.name}/{word}", tf.reduce_mean(tf.cast(tf.equal(op, bound), tf.float32)))
    return tf.summary.histogram(f"{op.op.name}/activation", op)


@layers_export("summaries")
def summarize_tensors(tensors: Iterable[Any], summarizer: Summarizer = summarize_tensor) -> list[Any]:
    """Returns a summary of each tensor."""
    return [summarizer(tensor) for tensor in tensors]


@layers_export("summaries")
def summarize_collection(
    collection: str, name_filter: str | None = None, summarizer: Summarizer = summarize_tensor
) -> list[Any]:
    """Returns a summary of each tensor in a collection whose name starts with a match of `name_filter`."""
    tensors = tf.get_collection(collection)
    return summarize_tensors([each for each in tensors if re.match(name_filter or "", each.op.name)], summarizer)


def _publish_summarizer(name: str, collection: str, default: Summarizer) -> None:
    def summarize(name_filter: str | None = None, summarizer: Summarizer = default) -> list[Any]:
        """Does what `summarize_collection` does, for the collection that this function is named after."""
        return summarize_collection(collection, name_filter, summarizer)

    layers_export("summaries", name)(summarize)


_publish_summarizer("summarize_activations", GraphKeys.ACTIVATIONS, summarize_activation)
_publish_summarizer("summarize_biases", GraphKeys.BIASES, summarize_tensor)
_publish_summarizer("summarize_variables", GraphKeys.GLOBAL_VARIABLES, summarize_tensor)
_publish_summarizer("summarize_weights", GraphKeys.WEIGHTS, summarize_tensor)


def _name(tensor: Any, name: str | None, prefix: str | None) -> str:
    name = name or tensor.op.name
    return f"{prefix}/{name}" if prefix else str(name)


def _add(summarize: Callable[..., Any], name: str, tensor: Any, print_summary: bool) -> Any:
    summary = summarize(name, tensor, collections=[])
    if print_summary:
        summary = tf.Print(summary, [tensor], name)
    tf.add_to_collection(GraphKeys.SUMMARIES, summary)
    return summary


@export(f"{_SLIM}.add_histogram_summary")
def add_histogram_summary(tensor: Any, name: str | None = None, prefix: str | None = None) -> Any:
    """Returns a histogram of the tensor."""
    return tf.summary.histogram(_name(tensor, name, prefix), tensor)


@export(f"{_SLIM}.add_image_summary")
def add_image_summary(
    tensor: Any, name: str | None = None, prefix: str | None = None, print_summary: bool = False
) -> Any:
    """Returns a summary of a batch of images."""
    return _add(tf.summary.image, _name(tensor, name, prefix), tensor, print_summary)


@export(f"{_SLIM}.add_scalar_summary")
def add_scalar_summary(
    tensor: Any, name: str | None = None, prefix: str | None = None, print_summary: bool = False
) -> Any:
    """Returns a summary of a scalar."""
    return _add(tf.summary.scalar, _name(tensor, name, prefix), tensor, print_summary)


@export(f"{_SLIM}.add_zero_fraction_summary")
def add_zero_fraction_summary(
    tensor: Any, name: str | None = None, prefix: str | None = None, print_summary: bool = False
) -> Any:
    """Returns a summary of the share of the tensor's values that are zero."""
    name = f"{_name(tensor, name, prefix)}/Fraction_of_Zero_Values"
    return _add(tf.summary.scalar, name, tf.nn.zero_fraction(tensor), print_summary)


@export(f"{_SLIM}.add_histogram_summaries")
def add_histogram_summaries(tensors: Iterable[Any], prefix: str | None = None) -> list[Any]:
    """Returns a histogram of each tensor."""
    return [add_histogram_summary(tensor, prefix=prefix) for tensor in tensors]


@export(f"{_SLIM}.add_image_summaries")
def add_image_summaries(tensors: Iterable[Any], prefix: str | None = None) -> list[Any]:
    """Returns a summary of each batch of images."""
    return [add_image_summary(tensor, prefix=prefix) for tensor in tensors]


@export(f"{_SLIM}.add_scalar_summaries")
def add_scalar_summaries(tensors: Iterable[Any], prefix: str | None = None, print_summary: bool = False) -> list[Any]:
    """Returns a summary of each scalar."""
    return [add_scalar_summary(tensor, prefix=prefix, print_summary=print_summary) for tensor in tensors]


@export(f"{_SLIM}.add_zero_fraction_summaries")
def add_zero_fraction_summaries(tensors: Iterable[Any], prefix: str | None = None) -> list[Any]:
    """Returns a summary of each tensor's share of zeros."""
    return [add_zero_fraction_summary(tensor, prefix=prefix) for tensor in tensors]


def gradient_values(grads_and_vars: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
    """Yields each variable that has a gradient, with that gradient or with the rows that a sparse one has."""
    for gradient, variable in grads_and_vars:
        if gradient is not None:
            yield variable, gradient.values if isinstance(gradient, IndexedSlices) else gradient


def _summarize_gradients(grads_and_vars: Iterable[tuple[Any, Any]], separator: str) -> list[Any]:
    summaries = []
    for variable, values in gradient_values(grads_and_vars):
        name = f"{variable.op.name}{separator}gradient"
        summaries += [tf.summary.histogram(name, values), tf.summary.scalar(f"{name}_norm", tf.global_norm([values]))]
    return summaries


@export("contrib.training.add_gradients_summaries")
def add_gradients_summaries(grads_and_vars: Iterable[tuple[Any, Any]]) -> list[Any]:
    """Returns each gradient's histogram and norm, as VARIABLE_gradient and VARIABLE_gradient_norm."""
    return _summarize_gradients(grads_and_vars, "_")


@export("contrib.slim.learning.add_gradients_summaries")
def add_slim_gradients_summaries(grads_and_vars: Iterable[tuple[Any, Any]]) -> list[Any]:
    """Returns each gradient's histogram and norm, as VARIABLE/gradient and VARIABLE/gradient_norm."""
    return _summarize_gradients(grads_and_vars, "/")
