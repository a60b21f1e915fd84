"""Batch normalization (Ioffe and Szegedy, 2015)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._layers.arguments import known_size, sizes_of
from graphmill.v1._layers.base import BaseLayer
from graphmill.v1._layers.decisions import known_truth, smart_cond
from graphmill.v1._layers.identifiers import ONES, ZEROS, FunctionOrName
from graphmill.v1._layers.input_spec import InputSpec
from graphmill.v1._layers.layer import Layer
from graphmill.v1._layers.renormalization import Renormalization
from graphmill.v1._train.moving_averages import assign_moving_average
from graphmill.v1._variables.store import Constraint, Reuse

Adjustment = Callable[[Any], tuple[Any, Any]]


def statistics_dtype(dtype: Any) -> Any:
    """Returns the dtype of the variables for inputs of `dtype`. Half precision is too coarse for them."""
    return tf.float32 if tf.as_dtype(dtype).base_dtype == tf.float16 else tf.as_dtype(dtype).base_dtype


def normalize_fused(
    inputs: Any, gamma: Any, beta: Any, moving: tuple[Any, Any], epsilon: float, op_format: str, training: Any
) -> Any:
    """Returns normalized images with the batch's mean and unbiased variance, which mean nothing unless `training`."""
    shape, dtype = moving[0].shape, moving[0].dtype.base_dtype
    gamma = tf.ones(shape, dtype) if gamma is None else gamma
    beta = tf.zeros(shape, dtype) if beta is None else beta
    options = {"epsilon": epsilon, "data_format": op_format}
    return smart_cond(
        training,
        lambda: tuple(tf.nn.fused_batch_norm(inputs, gamma, beta, **options)),
        lambda: tuple(tf.nn.fused_batch_norm(inputs, gamma, beta, *moving, is_training=False, **options)),
    )


def update_while_training(training: Any, variable: Any, value: Any, decay: Any, zero_debias: bool = False) -> Any:
    """Returns a tensor that moves `variable` towards `value`, in the runs in which `training` holds."""
    return smart_cond(
        training, lambda: assign_moving_average(variable, value, decay, zero_debias), lambda: tf.identity(variable)
    )


def _preceded_by(factor: Any, shift: Any, scale: Any, offset: Any) -> tuple[Any, Any]:
    """Returns the scale and offset of `(x * factor + shift) * scale + offset`. None stands for no scale or offset."""
    if scale is not None:
        factor, shift = factor * scale, shift * scale
    return factor, shift if offset is None else shift + offset


class BaseBatchNormalization(BaseLayer):
    """Normalizes over every axis but `axis`: by the batch's statistics while training, and else by moving averages.

    The averages change only when the layer's updates are run.
    """

    def __init__(
        self,
        axis: Any = -1,
        momentum: TensorLike = 0.99,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: FunctionOrName = ZEROS,
        gamma_initializer: FunctionOrName = ONES,
        moving_mean_initializer: FunctionOrName = ZEROS,
        moving_variance_initializer: FunctionOrName = ONES,
        beta_regularizer: FunctionOrName = None,
        gamma_regularizer: FunctionOrName = None,
        beta_constraint: Constraint | None = None,
        gamma_constraint: Constraint | None = None,
        renorm: bool = False,
        renorm_clipping: Mapping[str, Any] | None = None,
        renorm_momentum: TensorLike = 0.99,
        fused: bool | None = None,
        trainable: bool = True,
        virtual_batch_size: int | None = None,
        adjustment: Adjustment | None = None,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, **kwargs)
        self.axis = list(axis) if isinstance(axis, (list, tuple)) else axis
        self.momentum = momentum
        self.epsilon = epsilon
        self.center = center
        self.scale = scale
        self.beta_initializer = beta_initializer
        self.gamma_initializer = gamma_initializer
        self.moving_mean_initializer = moving_mean_initializer
        self.moving_variance_initializer = moving_variance_initializer
        self.beta_regularizer = beta_regularizer
        self.gamma_regularizer = gamma_regularizer
        self.beta_constraint = beta_constraint
        self.gamma_constraint = gamma_constraint
        self.renorm = renorm
        self.renorm_clipping = renorm_clipping
        self.renorm_momentum = renorm_momentum
        self.fused = fused
        self.virtual_batch_size = virtual_batch_size
        self.adjustment = adjustment
        self._renormalization = Renormalization(renorm_clipping, renorm_momentum) if renorm else None
        if virtual_batch_size is not None and virtual_batch_size <= 0:
            raise ValueError(f"virtual_batch_size must be positive, not {virtual_batch_size}.")
        if virtual_batch_size is not None and adjustment is not None:
            raise ValueError("virtual_batch_size and adjustment cannot be used together.")

    def build(self, input_shape: Any) -> None:
        """Makes gamma, beta and the moving averages."""
        rank = as_shape(input_shape).ndims
        if rank is None:
            raise ValueError(f"Layer {self.name} needs an input of known rank. Give it one with set_shape.")
        self.axis = self._checked_axes(rank)
        sizes = {axis: known_size(input_shape, axis, f"Layer {self.name}") for axis in self.axis}
        self.input_spec = InputSpec(ndim=rank, axes=sizes)
        dtype = statistics_dtype(self.dtype or tf.float32)
        is_plain = not self.renorm and self.virtual_batch_size is None and self.adjustment is None
        self.fused = (
            self.fused in (None, True) and is_plain and rank == 4 and self.axis in ([1], [3]) and dtype == tf.float32
        )

        self._broadcast_shape = [sizes.get(axis, 1) for axis in range(rank)]
        if self.virtual_batch_size is not None:
            self._broadcast_shape.insert(1, 1)
        is_vector = len(sizes) == 1 and self.virtual_batch_size is None
        shape = list(sizes.values()) if is_vector else self._broadcast_shape

        def add_statistic(name: str, shape: Any, initializer: Any) -> Any:
            return self.add_weight(name, shape, dtype, initializer, synchronization=tf.VariableSynchronization.ON_READ)

        self.gamma = self._add_configured_weight("gamma", shape, dtype=dtype) if self.scale else None
        self.beta = self._add_configured_weight("beta", shape, dtype=dtype) if self.center else None
        self.moving_mean = add_statistic("moving_mean", shape, self.moving_mean_initializer)
        self.moving_variance = add_statistic("moving_variance", shape, self.moving_variance_initializer)
        if self._renormalization is not None:
            self._renormalization.build(add_statistic, shape)
        self.built = True

    def call(self, inputs: Any, training: Any = False) -> Any:
        """Returns the layer's output. `training` is a bool or a tensor."""
        training = False if training is None else training
        if self.fused:
            moving, op_format = (self.moving_mean, self.moving_variance), "NCHW" if self.axis == [1] else "NHWC"
            outputs, mean, variance = normalize_fused(
                inputs, self.gamma, self.beta, moving, self.epsilon, op_format, training
            )
            self._track(mean, variance, training)
            return outputs
        if self.virtual_batch_size is None:
            return self._normalize(inputs, training)
        sizes = sizes_of(inputs)
        outputs = self._normalize(tf.reshape(inputs, [self.virtual_batch_size, -1, *sizes[1:]]), training)
        return tf.reshape(outputs, sizes)

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        """Returns the input's shape."""
        return as_shape(input_shape)

    def _checked_axes(self, rank: int) -> list[int]:
        given = self.axis if isinstance(self.axis, list) else [self.axis]
        if not all(-rank <= axis < rank for axis in given):
            raise ValueError(f"Layer {self.name} has axis={self.axis}, but its input has only {rank} dimensions.")
        axes = [axis % rank for axis in given]
        if len(set(axes)) < len(axes):
            raise ValueError(f"Layer {self.name} has axis={self.axis}, which names an axis twice.")
        if self.virtual_batch_size is not None and 0 in axes:
            raise ValueError(f"Layer {self.name} splits axis 0 into virtual batches, so `axis` cannot include it.")
        return axes

    def _track(self, mean: Any, variance: Any, training: Any) -> None:
        if known_truth(training) is not False and self._keeps_updates():
            self.add_update(update_while_training(training, self.moving_mean, mean, self.momentum))
            self.add_update(update_while_training(training, self.moving_variance, variance, self.momentum))

    def _normalize(self, inputs: Any, training: Any) -> Any:
        x = tf.cast(inputs, statistics_dtype(inputs.dtype))
        mean, variance = self.moving_mean, self.moving_variance
        scale, offset = self._spread(self.gamma), self._spread(self.beta)
        if known_truth(training) is not False:
            batch_mean, batch_variance = self._moments(x)
            mean, variance = smart_cond(
                training,
                lambda: (batch_mean, batch_variance),
                lambda: (tf.identity(self.moving_mean), tf.identity(self.moving_variance)),
            )
            if self.adjustment is not None:
                factor, shift = _only_while(training, *self.adjustment(tf.shape(x)))
                scale, offset = _preceded_by(factor, shift, scale, offset)
            tracked = batch_mean, batch_variance
            if self.virtual_batch_size is not None:
                tracked = tf.reduce_mean(batch_mean, 1, keepdims=True), tf.reduce_mean(batch_variance, 1, keepdims=True)
            if self._renormalization is not None:
                correction, tracked = self._renormalization.apply(*tracked, self.epsilon, training)
                factor, shift = map(self._spread, _only_while(training, *correction))
                scale, offset = _preceded_by(factor, shift, scale, offset)
            self._track(*tracked, training)
        outputs = tf.nn.batch_normalization(x, self._spread(mean), self._spread(variance), offset, scale, self.epsilon)
        outputs.set_shape(inputs.shape)
        return tf.cast(outputs, inputs.dtype.base_dtype)

    def _moments(self, x: Any) -> Any:
        kept = self.axis if self.virtual_batch_size is None else [1, *(axis + 1 for axis in self.axis)]
        return tf.nn.moments(x, [axis for axis in range(x.shape.ndims) if axis not in kept], keep_dims=len(kept) > 1)

    def _spread(self, values: Any) -> Any:
        """Lines a vector up with the input's axis, unless broadcasting does so already."""
        if values is None or values.shape.ndims != 1 or self.axis == [len(self._broadcast_shape) - 1]:
            return values
        return tf.reshape(values, self._broadcast_shape)


def _only_while(training: Any, factor: Any, shift: Any) -> Any:
    return smart_cond(training, lambda: (factor, shift), lambda: (tf.ones_like(factor), tf.zeros_like(shift)))


@export("layers.BatchNormalization", "python.layers.normalization.BatchNormalization")
class BatchNormalization(BaseBatchNormalization, Layer):
    """Batch normalization whose updates join UPDATE_OPS."""


@export("layers.batch_normalization", "python.layers.normalization.batch_normalization")
def batch_normalization(
    inputs: TensorLike,
    axis: Any = -1,
    momentum: TensorLike = 0.99,
    epsilon: float = 0.001,
    center: bool = True,
    scale: bool = True,
    beta_initializer: FunctionOrName = ZEROS,
    gamma_initializer: FunctionOrName = ONES,
    moving_mean_initializer: FunctionOrName = ZEROS,
    moving_variance_initializer: FunctionOrName = ONES,
    beta_regularizer: FunctionOrName = None,
    gamma_regularizer: FunctionOrName = None,
    beta_constraint: Constraint | None = None,
    gamma_constraint: Constraint | None = None,
    training: Any = False,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
    renorm: bool = False,
    renorm_clipping: Mapping[str, Any] | None = None,
    renorm_momentum: TensorLike = 0.99,
    fused: bool | None = None,
    virtual_batch_size: int | None = None,
    adjustment: Adjustment | None = None,
) -> Any:
    """Normalizes by the batch's statistics while `training`, and else by their moving averages.

    The averages change only when the ops that this adds to UPDATE_OPS are run.
    """
    options = dict(locals())
    for taken in ("inputs", "training", "reuse"):
        del options[taken]
    return BatchNormalization(_scope=name, _reuse=reuse, **options)(inputs, training=training)
