"""Dense, embeddings and masking."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.layer import Layer
from graphmill.v1._keras.layers.elementwise import Elementwise
from graphmill.v1._keras.weight_options import L1L2
from graphmill.v1._layers.core import BaseDense


@builtin_layer()
class Dense(BaseDense, Layer):
    """Computes `activation(inputs @ kernel + bias)` along the last axis."""

    supports_masking = True

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output. The input may be a sparse matrix."""
        if not isinstance(inputs, tf.SparseTensor):
            return super().call(inputs)
        outputs = tf.sparse_tensor_dense_matmul(inputs, self.kernel)
        return self.activation(outputs + self.bias if self.use_bias else outputs)


@builtin_layer()
class ActivityRegularization(Elementwise):
    """Adds a penalty on its input to the loss."""

    def __init__(self, l1: float = 0.0, l2: float = 0.0, **kwargs: Any) -> None:
        super().__init__(activity_regularizer=L1L2(l1, l2), **kwargs)
        self.l1, self.l2 = l1, l2


@builtin_layer()
class Masking(Elementwise):
    """Zeroes the steps at which all features equal `mask_value`, and has later layers skip them."""

    def __init__(self, mask_value: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.mask_value = mask_value

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Returns False for the steps to skip."""
        return tf.reduce_any(tf.not_equal(inputs, self.mask_value), -1)

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return inputs * tf.cast(self.compute_mask(inputs)[..., None], inputs.dtype)


@builtin_layer()
class Embedding(Layer):
    """Looks up a learned vector for each number below `input_dim`. With `mask_zero`, later layers skip the 0s."""

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        embeddings_initializer: Any = "uniform",
        embeddings_regularizer: Any = None,
        activity_regularizer: Any = None,
        embeddings_constraint: Any = None,
        mask_zero: bool = False,
        input_length: Any = None,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("input_shape", nest.flatten(input_length))
        super().__init__(**{**kwargs, "dtype": kwargs.get("dtype") or floatx()})
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        """Makes the table."""
        dtype = self.dtype if tf.as_dtype(self.dtype).is_floating else floatx()
        self.embeddings = self._add_configured_weight("embeddings", [self.input_dim, self.output_dim], dtype=dtype)
        self.built = True

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Returns False for the steps to skip."""
        return tf.not_equal(inputs, 0) if self.mask_zero else None

    def call(self, inputs: Any) -> Any:
        """Returns the vectors."""
        numbers = inputs if inputs.dtype in (tf.int32, tf.int64) else tf.cast(inputs, tf.int32)
        vectors = tf.gather(self.embeddings, numbers)
        if isinstance(self.input_length, int) and inputs.shape.ndims == 2:
            vectors.set_shape([None, self.input_length, None])
        return vectors
