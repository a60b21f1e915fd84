"""The layers that mix values by how well their keys suit a query."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.layer import Layer

_HIDDEN_SCORE = -1e9


@builtin_layer()
class Attention(Layer):
    """Takes [query, value] or [query, value, key], and weights the values by dot products (Luong et al., 2015)."""

    def __init__(self, use_scale: bool = False, causal: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.use_scale, self.causal = use_scale, causal

    def build(self, input_shape: Any) -> None:
        """Makes the scale."""
        self.scale = self.add_weight("scale", (), initializer="ones") if self.use_scale else 1.0
        self.built = True

    def _scores(self, query: Any, key: Any) -> Any:
        return tf.matmul(query, key, transpose_b=True) * self.scale

    def call(self, inputs: Any, mask: Any = None) -> Any:
        """Returns a mixture of the values for each step of the query."""
        query, value, key = [*inputs, inputs[1]][:3]
        query_mask, value_mask = (mask or [None, None])[:2]
        scores = self._scores(query, key)
        if value_mask is not None:
            scores += _HIDDEN_SCORE * (1 - tf.cast(value_mask, scores.dtype)[..., None, :])
        if self.causal:
            scores += _HIDDEN_SCORE * (1 - tf.matrix_band_part(tf.ones_like(scores), -1, 0))
        outputs = tf.matmul(tf.nn.softmax(scores), value)
        return outputs if query_mask is None else outputs * tf.cast(query_mask, outputs.dtype)[..., None]

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Returns the query's mask."""
        return mask[0] if mask else None


@builtin_layer()
class AdditiveAttention(Attention):
    """Attention whose scores are `sum(scale * tanh(query + key))` (Bahdanau et al., 2015)."""

    def __init__(self, use_scale: bool = True, causal: bool = False, **kwargs: Any) -> None:
        super().__init__(use_scale, causal, **kwargs)

    def build(self, input_shape: Any) -> None:
        """Makes the scale."""
        self.scale = self.add_weight("scale", [input_shape[1][-1]]) if self.use_scale else 1.0
        self.built = True

    def _scores(self, query: Any, key: Any) -> Any:
        return tf.reduce_sum(self.scale * tf.tanh(query[..., None, :] + key[..., None, :, :]), -1)
