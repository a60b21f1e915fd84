"""Bijectors of vectors, from which normalising flows are made."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._contrib.distributions.bijectors import Bijector
from graphmill.v1._contrib.distributions.correlated import inverse_of_lower, times


class Affine(Bijector):
    """y = scale @ x + shift. The scale is the sum of those of its parts that are given, or else the identity."""

    def __init__(
        self,
        shift: Any = None,
        scale_identity_multiplier: Any = None,
        scale_diag: Any = None,
        scale_tril: Any = None,
        scale_perturb_factor: Any = None,
        scale_perturb_diag: Any = None,
        validate_args: bool = False,
        name: str = "affine",
    ) -> None:
        super().__init__(None, True, validate_args, forward_min_event_ndims=1, name=name)
        self.shift = shift
        self._offset = 0.0 if shift is None else shift
        is_identity = scale_identity_multiplier is None and scale_diag is None and scale_tril is None
        self._parts = (1.0 if is_identity else scale_identity_multiplier, scale_diag, scale_tril)
        self._update = (scale_perturb_factor, scale_perturb_diag)

    def _matrix(self, point: Any) -> Any:
        multiplier, diagonal, lower, factor, weights = (
            None if part is None else tf.convert_to_tensor(part, point.dtype) for part in (*self._parts, *self._update)
        )
        entries = tf.zeros(tf.shape(point)[-1:], point.dtype) + (0 if diagonal is None else diagonal)
        matrix = tf.matrix_diag(entries + (0 if multiplier is None else multiplier[..., None]))
        if lower is not None:
            matrix += tf.matrix_band_part(lower, -1, 0)
        if factor is not None:
            matrix += tf.matmul(factor if weights is None else factor * weights[..., None, :], factor, False, True)
        return matrix

    def _forward(self, x: Any) -> Any:
        return times(self._matrix(x), x) + self._offset

    def _inverse(self, y: Any) -> Any:
        invert = inverse_of_lower if self._update[0] is None else tf.matrix_inverse
        return times(invert(self._matrix(y)), y - self._offset)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        if self._update[0] is None:
            return tf.reduce_sum(tf.log(tf.abs(tf.matrix_diag_part(self._matrix(x)))), -1)
        return tf.log(tf.abs(tf.matrix_determinant(self._matrix(x))))


def _moved(x: Any, shift: Any, log_scale: Any) -> Any:
    return (x if log_scale is None else x * tf.exp(log_scale)) + (0 if shift is None else shift)


def _moved_back(y: Any, shift: Any, log_scale: Any) -> Any:
    centred = y if shift is None else y - shift
    return centred if log_scale is None else centred * tf.exp(-log_scale)


def _log_volume(point: Any, log_scale: Any) -> Any:
    return tf.zeros([], point.dtype) if log_scale is None else tf.reduce_sum(log_scale, -1)


class RealNVP(Bijector):
    """Keeps the first `num_masked` elements, and scales and shifts the others by a function of them."""

    def __init__(
        self,
        num_masked: int,
        shift_and_log_scale_fn: Callable[[Any, int], Any],
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        if num_masked <= 0:
            raise ValueError(f"num_masked must be positive, but is {num_masked}.")
        super().__init__(None, is_constant_jacobian, validate_args, forward_min_event_ndims=1, name=name or "real_nvp")
        self._kept, self._function = num_masked, shift_and_log_scale_fn

    def _settings(self, point: Any) -> Any:
        return self._function(point[..., : self._kept], int(point.shape[-1]) - self._kept)

    def _forward(self, x: Any) -> Any:
        return tf.concat([x[..., : self._kept], _moved(x[..., self._kept :], *self._settings(x))], -1)

    def _inverse(self, y: Any) -> Any:
        return tf.concat([y[..., : self._kept], _moved_back(y[..., self._kept :], *self._settings(y))], -1)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return _log_volume(x, self._settings(x)[1])

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return -self._forward_log_det_jacobian(y)


class MaskedAutoregressiveFlow(Bijector):
    """Scales and shifts each element by a function of the results before it. The inverse takes one pass."""

    def __init__(
        self,
        shift_and_log_scale_fn: Callable[[Any], Any],
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        unroll_loop: bool = False,
        name: str | None = None,
    ) -> None:
        name = name or "masked_autoregressive_flow"
        super().__init__(None, is_constant_jacobian, validate_args, forward_min_event_ndims=1, name=name)
        self._function = shift_and_log_scale_fn

    def _forward(self, x: Any) -> Any:
        def refine(y: Any) -> Any:
            return _moved(x, *self._function(y))

        first = refine(tf.zeros_like(x))  # Outside the loop, since it may make variables.
        return tf.while_loop(lambda done, _: done < tf.shape(x)[-1], lambda done, y: (done + 1, refine(y)), (1, first))[
            1
        ]

    def _inverse(self, y: Any) -> Any:
        return _moved_back(y, *self._function(y))

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return -_log_volume(y, self._function(y)[1])


def real_nvp_default_template(
    hidden_layers: Sequence[int],
    shift_only: bool = False,
    activation: Any = tf.nn.relu,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Returns a network of dense layers, as the function of a RealNVP."""

    def network(x: Any, output_units: int) -> Any:
        for units in hidden_layers:
            x = tf.layers.dense(x, units, activation, **kwargs)
        x = tf.layers.dense(x, output_units * (1 if shift_only else 2), **kwargs)
        return (x, None) if shift_only else tuple(tf.split(x, 2, -1))

    return tf.make_template("real_nvp_default_template", network)


def masked_dense(
    inputs: Any,
    units: int,
    num_blocks: int | None = None,
    exclusive: bool = False,
    kernel_initializer: Any = None,
    reuse: Any = None,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """A dense layer whose blocks of outputs see only the earlier blocks of inputs, and their own unless `exclusive`."""
    depth, blocks = int(inputs.shape[-1]), num_blocks or 1
    input_blocks = np.arange(depth)[:, None] // (depth // blocks)
    mask = (input_blocks < blocks) & (np.arange(units) >= (input_blocks + exclusive) * (units // blocks))
    initializer = kernel_initializer or tf.glorot_normal_initializer()

    def masked(kernel: Any) -> Any:
        return kernel * tf.cast(mask, kernel.dtype.base_dtype)

    def initial_kernel(shape: Any, dtype: Any = None, partition_info: Any = None) -> Any:
        return masked(initializer(shape, dtype, partition_info))

    options = {"kernel_initializer": initial_kernel, "kernel_constraint": masked, **kwargs}
    return tf.layers.dense(inputs, units, name=name, reuse=reuse, **options)


def masked_autoregressive_default_template(
    hidden_layers: Sequence[int],
    shift_only: bool = False,
    activation: Any = tf.nn.relu,
    log_scale_min_clip: Any = -5.0,
    log_scale_max_clip: Any = 3.0,
    log_scale_clip_gradient: bool = False,
    name: str | None = None,
    **kwargs: Any,
) -> Any:
    """Returns a network of masked layers (Germain et al., 2015), as the function of a MaskedAutoregressiveFlow."""

    def network(point: Any) -> Any:
        depth = int(point.shape[-1])
        x = point[None] if point.shape.ndims == 1 else point
        for position, units in enumerate(hidden_layers):
            x = masked_dense(x, units, depth, position == 0, activation=activation, **kwargs)
        x = masked_dense(x, depth * (1 if shift_only else 2), depth, **kwargs)
        if shift_only:
            return tf.reshape(x, tf.shape(point)), None
        shift, log_scale = (tf.reshape(x[..., start::2], tf.shape(point)) for start in (0, 1))
        clipped = tf.clip_by_value(log_scale, log_scale_min_clip, log_scale_max_clip)
        return shift, clipped if log_scale_clip_gradient else log_scale + tf.stop_gradient(clipped - log_scale)

    return tf.make_template(name or "masked_autoregressive_default_template", network)
