"""The layers that make one tensor of a list: arithmetic, joining and products."""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import namespace
from graphmill.v1._keras.backend.arithmetic import batch_dot
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.configs import LAYERS
from graphmill.v1._keras.engine.layer import Layer
from graphmill.v1._keras.layers.lambdas import Lambda
from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.serialization import get_custom_objects


@keras_export("layers.merge")
class _Merge(Layer):
    """Combines tensors element by element. One with fewer axes gets more after the batch axis."""

    _combine: Any
    _ARITY: int | None = None

    def _checked(self, inputs: Any) -> list[Any]:
        if not isinstance(inputs, (list, tuple)) or len(inputs) != (self._ARITY or len(inputs) or 1):
            raise ValueError(f"Layer {self.name} must be called on a list of {self._ARITY or 'some'} tensors.")
        return list(inputs)

    def _merge_function(self, inputs: list[Any]) -> Any:
        return functools.reduce(self._combine, inputs)

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        inputs = self._checked(inputs)
        rank = max(x.shape.ndims or 0 for x in inputs)
        missing = [rank - x.shape.ndims if x.shape.ndims else 0 for x in inputs]
        return self._merge_function([x[(slice(None), *[None] * n)] if n else x for x, n in zip(inputs, missing)])

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """A step counts if it does in every input."""
        masks = [each for each in mask or () if each is not None]
        return functools.reduce(tf.logical_and, masks) if masks else None


@builtin_layer()
class Add(_Merge):
    """Adds tensors."""

    _combine = staticmethod(tf.add)


@builtin_layer()
class Subtract(_Merge):
    """Subtracts the second tensor from the first."""

    _combine, _ARITY = staticmethod(tf.subtract), 2


@builtin_layer()
class Multiply(_Merge):
    """Multiplies tensors."""

    _combine = staticmethod(tf.multiply)


@builtin_layer()
class Maximum(_Merge):
    """Takes the largest at each position."""

    _combine = staticmethod(tf.maximum)


@builtin_layer()
class Minimum(_Merge):
    """Takes the smallest at each position."""

    _combine = staticmethod(tf.minimum)


@builtin_layer()
class Average(_Merge):
    """Takes the mean at each position."""

    def _merge_function(self, inputs: list[Any]) -> Any:
        return functools.reduce(tf.add, inputs) / len(inputs)


@builtin_layer()
class Concatenate(_Merge):
    """Joins tensors along an axis."""

    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return tf.concat(self._checked(inputs), self.axis)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Masks are joined like their tensors, or combined if the features are what is joined."""
        rank = inputs[0].shape.ndims
        if all(each is None for each in mask or ()) or self.axis % rank == rank - 1:
            return super().compute_mask(inputs, mask)
        masks = [tf.ones(tf.shape(x)[:-1], tf.bool) if each is None else each for x, each in zip(inputs, mask)]
        return tf.concat(masks, self.axis % rank)


@builtin_layer()
class Dot(_Merge):
    """Sums the products of two tensors along `axes`, for each sample. With `normalize`, that is a cosine."""

    _ARITY = 2

    def __init__(self, axes: Any, normalize: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axes, self.normalize = axes, normalize

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        x, y = self._checked(inputs)
        axes = [self.axes] * 2 if isinstance(self.axes, int) else self.axes
        if self.normalize:
            x, y = tf.nn.l2_normalize(x, axes[0]), tf.nn.l2_normalize(y, axes[1])
        return batch_dot(x, y, axes)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Returns None."""
        return None


def _publish_function(layer: type) -> None:
    def function(inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return layer(*args, **kwargs)(inputs)

    function.__name__, function.__doc__ = layer.__name__.lower(), layer.__doc__
    keras_export("layers")(function)


for _layer in (Add, Subtract, Multiply, Maximum, Minimum, Average, Concatenate, Dot):
    _publish_function(_layer)


def _layer_for_mode(mode: Any, concat_axis: int, dot_axes: Any, output_shape: Any, name: Any) -> Any:
    layers = {
        "sum": Add,
        "mul": Multiply,
        "ave": Average,
        "max": Maximum,
        "concat": functools.partial(Concatenate, concat_axis),
        "dot": functools.partial(Dot, dot_axes),
        "cos": functools.partial(Dot, dot_axes, normalize=True),
    }
    mode = mode if mode in layers else get_custom_objects().get(mode, mode)
    if not callable(mode) and mode not in layers:
        raise ValueError(f"Invalid merge mode: {mode!r}. Give a function, or one of {list(layers)}.")
    make: Any = functools.partial(Lambda, mode, output_shape) if callable(mode) else layers[mode]
    return make(name=name)


@builtin_layer()
class Merge(Layer):
    """Keras 1's layer for all ways to merge. Given models as `layers`, it joins them, and may start a Sequential."""

    _CONFIG_ARGUMENTS = ("mode", "concat_axis", "dot_axes", "layers")

    def __init__(
        self,
        layers: Any = None,
        mode: Any = "sum",
        concat_axis: int = -1,
        dot_axes: Any = -1,
        output_shape: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.mode, self.concat_axis, self.dot_axes = mode, concat_axis, dot_axes
        self._merge = _layer_for_mode(mode, concat_axis, dot_axes, output_shape, self.name)
        self.layers = [LAYERS.deserialize(each) if isinstance(each, dict) else each for each in layers or ()]
        self._has_branches = bool(self.layers)
        if self._has_branches:
            self([branch.output for branch in self.layers])

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return self._merge(inputs)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Returns the mask of the layer that `mode` stands for."""
        return self._merge.compute_mask(inputs, mask)


class _MergeOfKeras1(ModuleType):
    """keras.layers.merge is a module since Keras 2, and was a function before."""

    def __call__(
        self,
        inputs: Any,
        mode: Any = "sum",
        concat_axis: int = -1,
        dot_axes: Any = -1,
        output_shape: Any = None,
        name: Any = None,
    ) -> Any:
        return _layer_for_mode(mode, concat_axis, dot_axes, output_shape, name)(inputs)


namespace("keras.layers.merge").__class__ = _MergeOfKeras1
