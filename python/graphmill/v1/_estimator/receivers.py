"""What an exported model takes in."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Mapping
from typing import Any, Callable

from graphmill import v1 as tf


def _named(tensors: Any, default_name: str, role: str) -> dict[Any, Any]:
    named = tensors if isinstance(tensors, dict) else {default_name: tensors}
    for name, tensor in named.items():
        if not isinstance(name, (str, int)) or not isinstance(tensor, (tf.Tensor, tf.SparseTensor)):
            raise ValueError(f"{role} must be a Tensor or a dict of names to Tensors, but has {name!r}: {tensor!r}.")
    return named


def _receivers(tensors: Any, alternatives: Any) -> tuple[Any, Any]:
    if alternatives is not None:
        if not isinstance(alternatives, dict):
            raise ValueError(f"receiver_tensors_alternatives must be a dict, but is {alternatives!r}.")
        alternatives = {
            name: _named(group, "input", f"The alternative '{name}'") for name, group in alternatives.items()
        }
    return _named(tensors, "input", "receiver_tensors"), alternatives


class ServingInputReceiver(
    namedtuple("ServingInputReceiver", "features receiver_tensors receiver_tensors_alternatives")
):
    """The features for a model function, and the placeholders that they are made from.

    A lone feature is named "feature", and a lone placeholder "input". Each alternative gives further signatures.
    """

    def __new__(
        cls, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None
    ) -> ServingInputReceiver:
        receivers = _receivers(receiver_tensors, receiver_tensors_alternatives)
        return super().__new__(cls, _named(features, "feature", "features"), *receivers)


class TensorServingInputReceiver(
    namedtuple("TensorServingInputReceiver", "features receiver_tensors receiver_tensors_alternatives")
):
    """A ServingInputReceiver for a model function whose features are one tensor."""

    def __new__(
        cls, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None
    ) -> TensorServingInputReceiver:
        if not isinstance(features, (tf.Tensor, tf.SparseTensor)):
            raise ValueError(f"features must be one Tensor, but is {features!r}. Use a ServingInputReceiver.")
        return super().__new__(cls, features, *_receivers(receiver_tensors, receiver_tensors_alternatives))


def build_parsing_serving_input_receiver_fn(
    feature_spec: Mapping[str, Any], default_batch_size: int | None = None
) -> Callable[[], ServingInputReceiver]:
    """Returns a receiver function that takes serialized Examples as "examples", and parses them."""

    def serving_input_receiver_fn() -> ServingInputReceiver:
        examples = tf.placeholder(tf.string, [default_batch_size], "input_example_tensor")
        return ServingInputReceiver(tf.parse_example(examples, feature_spec), {"examples": examples})

    return serving_input_receiver_fn


def placeholder_like(tensor: Any, batch_size: int | None) -> Any:
    """Returns a placeholder with a tensor's dtype, name and shape, apart from the batch size."""
    shape = tf.TensorShape([batch_size]).concatenate(tensor.shape[1:]) if tensor.shape.ndims != 0 else [batch_size]
    return tf.placeholder(tensor.dtype, shape, tensor.op.name)


def build_raw_serving_input_receiver_fn(
    features: Mapping[str, Any], default_batch_size: int | None = None
) -> Callable[[], ServingInputReceiver]:
    """Returns a receiver function that takes tensors like `features`, and hands them on as they are."""

    def serving_input_receiver_fn() -> ServingInputReceiver:
        placeholders = {name: placeholder_like(tensor, default_batch_size) for name, tensor in features.items()}
        return ServingInputReceiver(dict(placeholders), placeholders)

    return serving_input_receiver_fn
