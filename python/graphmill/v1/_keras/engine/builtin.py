"""Gives the built-in layers what they all have: arguments by name or config, Keras 1's spellings, and a config."""

from __future__ import annotations

import functools
import inspect
from typing import Any, Callable, TypeVar

from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._keras.activations import ACTIVATIONS
from graphmill.v1._keras.backend.settings import normalize_data_format
from graphmill.v1._keras.engine.layer import Layer, parameters_of
from graphmill.v1._keras.names import is_standalone, keras_export
from graphmill.v1._keras.weight_options import CONSTRAINTS, INITIALIZERS, REGULARIZERS

_Class = TypeVar("_Class")

# Keras 1's keywords, each with those that it may have become.
_RENAMED = {
    "output_dim": ("units",),
    "nb_filter": ("filters",),
    "filter_length": ("kernel_size",),
    "pool_length": ("pool_size",),
    "length": ("size",),
    "border_mode": ("padding",),
    "subsample": ("strides",),
    "subsample_length": ("strides",),
    "stride": ("strides",),
    "atrous_rate": ("dilation_rate",),
    "dim_ordering": ("data_format",),
    "bias": ("use_bias",),
    "init": ("kernel_initializer", "embeddings_initializer", "alpha_initializer"),
    "inner_init": ("recurrent_initializer",),
    "beta_init": ("beta_initializer",),
    "gamma_init": ("gamma_initializer",),
    "inner_activation": ("recurrent_activation",),
    "W_regularizer": ("kernel_regularizer", "embeddings_regularizer"),
    "U_regularizer": ("recurrent_regularizer",),
    "b_regularizer": ("bias_regularizer",),
    "W_constraint": ("kernel_constraint", "embeddings_constraint"),
    "b_constraint": ("bias_constraint",),
    "dropout_W": ("dropout",),
    "dropout_U": ("recurrent_dropout",),
    "p": ("rate",),
    "sigma": ("stddev",),
}
_LAYOUTS = {"tf": "channels_last", "th": "channels_first", "default": None}
_KERAS_2_WINDOW_KEYWORDS = {"strides", "padding", "data_format"}


def _modernized(parameters: list[str], rank: int, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    if "kernel_size" in parameters and rank > 1:
        sizes = args[1 : rank + 1]
        has_loose_sizes = len(args) == rank + 1 and all(isinstance(size, int) for size in sizes)
        if has_loose_sizes and is_standalone() and not _KERAS_2_WINDOW_KEYWORDS & set(kwargs):
            args = (args[0], sizes)  # Convolution2D(32, 3, 3)
        if "nb_row" in kwargs:
            kwargs["kernel_size"] = kwargs.pop("nb_row"), kwargs.pop("nb_col")
    if kwargs.get("dim_ordering") in _LAYOUTS:
        kwargs["dim_ordering"] = _LAYOUTS[kwargs["dim_ordering"]]
    if "input_dtype" in kwargs:
        kwargs["dtype"] = kwargs.pop("input_dtype")
    if "momentum" in parameters and kwargs.get("mode") == 0:
        del kwargs["mode"]  # Batch normalization's only mode since.
    for old in set(kwargs) & set(_RENAMED) - set(parameters):
        for new in set(_RENAMED[old]) & set(parameters):
            kwargs[new] = kwargs.pop(old)
    return args, kwargs


def _resolved(name: str, value: Any) -> Any:
    """Returns the object that an argument's name or config stands for."""
    if name == "data_format":
        return normalize_data_format(value)
    if name.endswith("initializer"):
        return INITIALIZERS.get("glorot_uniform" if value is None else value)
    family = {"activation": ACTIVATIONS, "regularizer": REGULARIZERS, "constraint": CONSTRAINTS}.get(
        name.split("_")[-1]
    )
    return value if family is None else family.get(value)


def builtin_layer(*aliases: str) -> Callable[[_Class], _Class]:
    """Returns a decorator that publishes a layer, whose config is the attributes named like its arguments."""

    def publish(cls: Any) -> Any:
        construct = inspect.unwrap(cls.__init__)
        signature = inspect.signature(construct)
        parameters = [] if construct is Layer.__init__ else parameters_of(construct)[1:]
        rank = getattr(cls, "rank", 2)

        @functools.wraps(construct)
        def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
            args, kwargs = _modernized(parameters, rank, args, kwargs)
            bound = signature.bind(self, *args, **kwargs)
            if "data_format" in parameters and rank > 1:
                bound.arguments.setdefault("data_format", None)
            bound.apply_defaults()
            bound.arguments.update({name: _resolved(name, bound.arguments[name]) for name in parameters})
            construct(*bound.args, **bound.kwargs)

        cls.__init__ = entry_point(__init__)
        if "_CONFIG_ARGUMENTS" not in vars(cls):
            cls._CONFIG_ARGUMENTS = [name for name in parameters if name not in ("name", "trainable", "weights")]
        return keras_export("layers", *aliases)(cls)

    return publish
