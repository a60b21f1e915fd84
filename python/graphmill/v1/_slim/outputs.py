"""How slim's layers finish: they file their variables and their output, under an alias, in collections."""

from __future__ import annotations

import collections as containers
from collections.abc import Iterable, Mapping
from typing import Any, Callable, NamedTuple, Union

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value, namespace
from graphmill.v1._layers.arguments import as_sizes
from graphmill.v1._layers.decisions import smart_cond as cond_unless_known
from graphmill.v1._variables.scope import VariableScope

Function = Union[Callable[..., Any], None]
Scope = Union[str, VariableScope, None]

_UTILS = "contrib.layers.python.layers.utils"

export_value(namespace(_UTILS), "contrib.layers.utils")  # Its place in TensorFlow 0.x.


@export(f"{_UTILS}.NamedOutputs")
class NamedOutputs(NamedTuple):
    """A layer's name and its output."""

    name: str
    outputs: Any


@export(f"{_UTILS}.append_tensor_alias")
def append_tensor_alias(tensor: Any, alias: str) -> Any:
    """Adds a name to the tensor's `aliases`, and returns the tensor."""
    vars(tensor).setdefault("aliases", []).append(alias.removesuffix("/"))
    return tensor


@export(f"{_UTILS}.get_tensor_aliases")
def get_tensor_aliases(tensor: Any) -> Any:
    """Returns the tensor's aliases, or else its own name, without a ":0"."""
    return getattr(tensor, "aliases", [tensor.name.removesuffix(":0")])


@export(f"{_UTILS}.gather_tensors_aliases")
def gather_tensors_aliases(tensors: Iterable[Any]) -> list[str]:
    """Returns the aliases of all the tensors."""
    return [alias for tensor in tensors for alias in get_tensor_aliases(tensor)]


@export(f"{_UTILS}.collect_named_outputs")
def collect_named_outputs(collections: Any, alias: str, outputs: Any) -> Any:
    """Adds a tensor to the collections, if any, under an alias. Returns the tensor."""
    if collections:
        tf.add_to_collections(collections, append_tensor_alias(outputs, alias))
    return outputs


@export(f"{_UTILS}.convert_collection_to_dict")
def convert_collection_to_dict(collection: str, clear_collection: bool = False) -> dict[str, Any]:
    """Returns a collection's tensors by alias, in order."""
    tensors = tf.get_collection(collection)
    if clear_collection:
        tf.get_default_graph().clear_collection(collection)
    return containers.OrderedDict((alias, tensor) for tensor in tensors for alias in get_tensor_aliases(tensor))


@export(f"{_UTILS}.get_variable_collections")
def get_variable_collections(variables_collections: Any, name: str) -> Any:
    """Returns the collections for one of a layer's variables, from a list for all or a dict by name."""
    return variables_collections.get(name) if isinstance(variables_collections, dict) else variables_collections


@export(f"{_UTILS}.last_dimension")
def last_dimension(shape: Any, min_rank: int = 1) -> Any:
    """Returns the last size of a shape, which must be known."""
    if shape.ndims is None or shape.ndims < min_rank or shape[-1].value is None:
        raise ValueError(f"The shape needs at least {min_rank} dimensions and a known last one, but is {shape}.")
    return shape[-1].value


@export(f"{_UTILS}.two_element_tuple")
def two_element_tuple(int_or_tuple: Any) -> tuple[int, ...]:
    """Returns a height and a width, from a pair or from one number for both."""
    return as_sizes(int_or_tuple, 2, "The size")


@export(f"{_UTILS}.smart_cond")
def smart_cond(pred: Any, fn1: Callable[[], Any], fn2: Callable[[], Any], name: str | None = None) -> Any:
    """Like `tf.cond`, but builds only one branch if the condition is known."""
    return cond_unless_known(pred, fn1, fn2, name)


def collect_variables(variables_collections: Any, variables: Iterable[tuple[str, Any]]) -> None:
    """Adds each variable that exists to the collections that are meant for its role, such as "weights"."""
    for role, variable in variables:
        for key in get_variable_collections(variables_collections, role) or ():
            if variable is not None and variable not in tf.get_collection(key):
                tf.add_to_collection(key, variable)


def finish_layer(
    outputs: Any,
    scope: VariableScope,
    activation_fn: Function,
    outputs_collections: Any,
    normalizer_fn: Function = None,
    normalizer_params: Mapping[str, Any] | None = None,
) -> Any:
    """Normalizes, activates and collects a layer's output."""
    if normalizer_fn is not None:
        outputs = normalizer_fn(outputs, **(normalizer_params or {}))
    if activation_fn is not None:
        outputs = activation_fn(outputs)
    return collect_named_outputs(outputs_collections, scope.name, outputs)


def layer_data_format(data_format: str | None) -> str:
    """Returns tf.layers' name for a format such as "NHWC"."""
    if data_format in (None, "NWC", "NHWC", "NDHWC"):
        return "channels_last"
    if data_format in ("NCW", "NCHW", "NCDHW"):
        return "channels_first"
    raise ValueError(f"data_format must be NHWC or NCHW, or their like for 1 or 3 dimensions, not {data_format!r}.")
