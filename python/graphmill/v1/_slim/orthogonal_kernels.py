"""Initializers of convolutions that keep the norm of their input (Xiao et al., 2018)."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._variables.initializers import Orthogonal, extents_of


def _kernel_extents(shape: Any, ranks: tuple[int, ...]) -> tuple[list[int], int, int]:
    extents = extents_of(shape)
    if len(extents) not in ranks or extents[-2] > extents[-1]:
        raise ValueError(
            f"This initializer needs a kernel of {' or '.join(map(str, ranks))} axes, with at least as many output "
            f"channels as input channels, but the shape is {extents}."
        )
    return extents[:-2], extents[-2], extents[-1]


@export("contrib.framework.convolutional_delta_orthogonal")
class ConvolutionDeltaOrthogonal(Orthogonal):
    """Gives a kernel an orthogonal matrix at its centre, and zeros elsewhere."""

    def _build(self, shape: Any, dtype: DType) -> Any:
        window, inputs, outputs = _kernel_extents(shape, (3, 4, 5))
        centre = super()._build([outputs, outputs], dtype)[:inputs]
        paddings = [[(size - 1) // 2, size // 2] for size in window] + [[0, 0]] * 2
        return tf.pad(tf.reshape(centre, [1] * len(window) + [inputs, outputs]), paddings)


class _ConvolutionOrthogonal(Orthogonal):
    """Starts from an orthogonal matrix, and grows it by sending a random subspace of its outputs one pixel on."""

    _RANK: int

    def _build(self, shape: Any, dtype: DType) -> Any:
        window, inputs, outputs = _kernel_extents(shape, (self._RANK,))
        if len(set(window)) > 1:
            raise ValueError(f"This initializer needs a window of the same size on every axis, not {window}.")
        kernel = tf.reshape(self._rotation(outputs, dtype)[:inputs], [1] * len(window) + [inputs, outputs])
        for axis in list(range(len(window))) * (window[0] - 1):
            staying = tf.tensordot(kernel, self._projection(outputs, dtype), 1)
            if self._RANK == 5:  # For volumes, TensorFlow moves the subspace and leaves the rest.
                staying = kernel - staying
            after = [[0, int(each == axis)] for each in range(self._RANK)]
            kernel = tf.pad(staying, after) + tf.pad(kernel - staying, [pair[::-1] for pair in after])
        return self.gain * kernel

    def _next_seed(self) -> int | None:
        seed = self.seed
        self.seed = seed and seed + 1
        return seed

    def _rotation(self, size: int, dtype: DType) -> Any:
        return Orthogonal(seed=self._next_seed())([size, size], dtype)

    def _projection(self, size: int, dtype: DType) -> Any:
        basis = self._rotation(size, dtype) * tf.cast(tf.random_normal([size], seed=self._next_seed()) > 0, dtype)
        return tf.matmul(basis, basis, transpose_b=True)


@export("contrib.framework.convolutional_orthogonal_1d")
class ConvolutionOrthogonal1D(_ConvolutionOrthogonal):
    """Draws the kernel of an orthogonal convolution of sequences."""

    _RANK = 3


@export("contrib.framework.convolutional_orthogonal_2d")
class ConvolutionOrthogonal2D(_ConvolutionOrthogonal):
    """Draws the kernel of an orthogonal convolution of images."""

    _RANK = 4


@export("contrib.framework.convolutional_orthogonal_3d")
class ConvolutionOrthogonal3D(_ConvolutionOrthogonal):
    """Draws the kernel of an orthogonal convolution of volumes."""

    _RANK = 5
