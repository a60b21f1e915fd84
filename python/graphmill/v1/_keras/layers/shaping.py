"""The layers that rearrange their input."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.backend import shapes
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.layer import Layer
from graphmill.v1._layers.arguments import Layout, as_sizes
from graphmill.v1._layers.core import BaseFlatten
from graphmill.v1._layers.input_spec import InputSpec


@builtin_layer()
class Flatten(BaseFlatten, Layer):
    """Joins all axes but the first."""


@builtin_layer()
class Reshape(Layer):
    """Gives each sample the shape `target_shape`, in which one size may be -1."""

    def __init__(self, target_shape: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_shape = tuple(map(int, target_shape))

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        sizes, count = list(self.target_shape), inputs.shape[1:].num_elements()
        if count is not None:
            sizes = [count // -math.prod(sizes) if size == -1 else size for size in sizes]
            if math.prod(sizes) != count:
                raise ValueError(
                    f"The total size of the new array must be unchanged: layer {self.name} cannot give samples of "
                    f"shape {inputs.shape[1:]} the shape {self.target_shape}, which leaves out the batch axis."
                )
        return tf.reshape(inputs, [tf.shape(inputs)[0], *sizes])


@builtin_layer()
class Permute(Layer):
    """Reorders the axes after the first, which are numbered from 1."""

    def __init__(self, dims: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.dims, self.input_spec = tuple(dims), InputSpec(ndim=len(dims) + 1)

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return tf.transpose(inputs, [0, *self.dims])


@builtin_layer()
class RepeatVector(Layer):
    """Turns [batch, features] into [batch, n, features]."""

    def __init__(self, n: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.n, self.input_spec = n, InputSpec(ndim=2)

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return shapes.repeat(inputs, self.n)


class Spatial(Layer):
    """A layer for inputs with `rank` spatial axes."""

    rank: int

    def __init__(self, data_format: str = "channels_last", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format, self.input_spec = data_format, InputSpec(ndim=self.rank + 2)
        self._layout = Layout(data_format, self.rank)


class _Resizing(Spatial):
    def _margins(self, value: Any, argument: str) -> Any:
        """Returns a pair for each axis, or the one pair of a sequence, from those or from fewer numbers."""
        if self.rank == 1:
            return as_sizes(value, 2, argument)
        each = value if hasattr(value, "__len__") else [value] * self.rank
        if len(each) != self.rank:
            raise ValueError(f"{argument} needs a number or a pair for each of {self.rank} axes, not {value!r}.")
        return tuple(as_sizes(margins, 2, argument) for margins in each)

    def _for_each_axis(self, margins: Any) -> Any:
        return [margins] if self.rank == 1 else margins

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal layer."""
        return {key: value for key, value in super().get_config().items() if key != "data_format" or self.rank > 1}


class _ZeroPadding(_Resizing):
    """Adds zeros before and after each spatial axis."""

    def __init__(self, padding: Any = 1, data_format: str = "channels_last", **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self.padding = self._margins(padding, "padding")

    def call(self, inputs: Any) -> Any:
        return shapes.pad_spatially(inputs, self._for_each_axis(self.padding), self.data_format)


class _Cropping(_Resizing):
    """Cuts off the start and the end of each spatial axis."""

    def __init__(self, cropping: Any = None, data_format: str = "channels_last", **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self.cropping = self._margins(int(self.rank != 2) if cropping is None else cropping, "cropping")

    def call(self, inputs: Any) -> Any:
        kept = [slice(start, -end or None) for start, end in self._for_each_axis(self.cropping)]
        return inputs[tuple(self._layout.arrange(slice(None), kept, slice(None)))]


class _UpSampling(_Resizing):
    """Enlarges each spatial axis by a whole factor."""

    def __init__(self, size: Any = 2, data_format: str = "channels_last", **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self.size = size if self.rank == 1 else as_sizes(size, self.rank, "size")

    def call(self, inputs: Any) -> Any:
        return shapes.enlarge(inputs, as_sizes(self.size, self.rank, "size"), self.data_format)


@builtin_layer()
class UpSampling2D(_UpSampling):
    """Enlarges images by whole factors, with "nearest" or "bilinear" interpolation."""

    rank = 2

    def __init__(self, size: Any = 2, data_format: Any = None, interpolation: str = "nearest", **kwargs: Any) -> None:
        super().__init__(size, data_format, **kwargs)
        self.interpolation = interpolation

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return shapes.resize_images(inputs, self.size[0], self.size[1], self.data_format, self.interpolation)


def publish_ranks(base: type, stem: str, *alias_stems: str, ranks: tuple[int, ...] = (1, 2, 3), **members: Any) -> None:
    """Publishes a subclass for each number of spatial axes, such as Cropping1D, Cropping2D and Cropping3D."""
    for rank in ranks:
        layer = type(
            f"{stem}{rank}D", (base,), {"rank": rank, "__doc__": base.__doc__, "__module__": __name__, **members}
        )
        builtin_layer(*(f"{alias}{rank}D" for alias in alias_stems))(layer)


publish_ranks(_ZeroPadding, "ZeroPadding")
publish_ranks(_Cropping, "Cropping")
publish_ranks(_UpSampling, "UpSampling", ranks=(1, 3))
