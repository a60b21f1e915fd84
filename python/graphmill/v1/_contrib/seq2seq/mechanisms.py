"""Attention mechanisms: each turns a query into weights over the steps of a memory."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public
from graphmill.v1._contrib.seq2seq.decoder import require_layer
from graphmill.v1._rnn.cell import zero_state_tensors


@public
class AttentionMechanism:
    """What AttentionWrapper calls: `alignments, next_state = mechanism(query, state)`."""

    @property
    def alignments_size(self) -> Any:
        """The number of steps in the memory."""
        raise NotImplementedError(f"{type(self).__name__} does not define alignments_size.")

    @property
    def state_size(self) -> Any:
        """The size of the mechanism's state."""
        raise NotImplementedError(f"{type(self).__name__} does not define state_size.")


class BaseAttentionMechanism(AttentionMechanism):
    """Holds a [batch, time, depth] memory, with zeros past each length, and the keys made from it."""

    def __init__(
        self,
        query_layer: Any,
        memory: Any,
        probability_fn: Any,
        memory_sequence_length: Any = None,
        memory_layer: Any = None,
        check_inner_dims_defined: bool = True,
        score_mask_value: Any = None,
        custom_key_value_fn: Any = None,
        name: str | None = None,
    ) -> None:
        require_layer("query_layer", query_layer)
        require_layer("memory_layer", memory_layer)
        if not callable(probability_fn):
            raise TypeError(f"probability_fn must be callable, but is {probability_fn!r}.")
        self._query_layer = query_layer
        self._memory_layer = memory_layer
        with tf.name_scope(name, "BaseAttentionMechanismInit"):
            values = tf.convert_to_tensor(memory, name="memory")
            if check_inner_dims_defined and not values.shape[2:].is_fully_defined():
                raise ValueError(f"Expected memory {values.name} to have a known depth, but it is {values.shape}.")
            self.dtype = values.dtype.base_dtype if memory_layer is None else memory_layer.dtype
            mask = None
            if memory_sequence_length is not None:
                mask = self._mask(values, memory_sequence_length)
                values *= tf.cast(mask, values.dtype)[(..., *[None] * (values.shape.ndims - 2))]
            self._values = values
            self._keys = values if memory_layer is None else memory_layer(values)
            if custom_key_value_fn is not None:
                self._keys, self._values = custom_key_value_fn(self._keys, self._values)
            self._batch_size = self._keys.shape[0].value or tf.shape(self._keys)[0]
            self._alignments_size = self._keys.shape[1].value or tf.shape(self._keys)[1]
        hidden = -math.inf if score_mask_value is None else score_mask_value

        def probabilities(score: Any, previous: Any) -> Any:
            if mask is not None:
                score = tf.where(mask, score, tf.fill(tf.shape(score), tf.cast(hidden, score.dtype)))
            return probability_fn(score, previous)

        self._probability_fn = probabilities

    @staticmethod
    def _mask(memory: Any, lengths: Any) -> Any:
        lengths = tf.convert_to_tensor(lengths, name="memory_sequence_length")
        message = "All values in memory_sequence_length must be greater than zero."
        with tf.control_dependencies([tf.assert_positive(lengths, message=message)]):
            return tf.sequence_mask(tf.identity(lengths), tf.shape(memory)[1])

    @property
    def memory_layer(self) -> Any:
        """The layer that makes keys from the memory."""
        return self._memory_layer

    @property
    def query_layer(self) -> Any:
        """The layer that a query goes through, or None."""
        return self._query_layer

    @property
    def values(self) -> Any:
        """The masked memory."""
        return self._values

    @property
    def keys(self) -> Any:
        """What queries are compared with."""
        return self._keys

    @property
    def batch_size(self) -> Any:
        """The memory's batch size."""
        return self._batch_size

    @property
    def alignments_size(self) -> Any:
        """The number of steps in the memory."""
        return self._alignments_size

    @property
    def state_size(self) -> Any:
        """The state is the last alignments."""
        return self._alignments_size

    def initial_alignments(self, batch_size: Any, dtype: Any) -> Any:
        """Returns the alignments before the first step: zeros."""
        return zero_state_tensors(self._alignments_size, batch_size, dtype)

    def initial_state(self, batch_size: Any, dtype: Any) -> Any:
        """Returns the state before the first step."""
        return self.initial_alignments(batch_size, dtype)


def projection(units: int, name: str, dtype: Any) -> Any:
    """Returns a dense layer with no bias."""
    return tf.layers.Dense(units, use_bias=False, name=name, dtype=dtype or tf.float32)


def luong_score(query: Any, keys: Any, scale: bool) -> Any:
    """Returns each key's dot product with the query. `scale` multiplies that by the variable "attention_g"."""
    if not query.shape[-1:].is_compatible_with(keys.shape[-1:]):
        raise ValueError(
            f"Incompatible or unknown inner dimensions between query and keys: {query.shape} and {keys.shape}. "
            "Luong attention needs num_units to be the cell's output size."
        )
    score = tf.squeeze(tf.matmul(tf.expand_dims(query, 1), keys, transpose_b=True), [1])
    return score * tf.get_variable("attention_g", [], query.dtype, tf.ones_initializer()) if scale else score


def bahdanau_score(
    processed_query: Any, keys: Any, attention_v: Any, attention_g: Any = None, attention_b: Any = None
) -> Any:
    """Returns v . tanh(key + query) for each key. With `attention_g` and `attention_b`, v is given the length g."""
    mixed = keys + tf.expand_dims(processed_query, 1)
    if attention_g is not None and attention_b is not None:
        attention_v = attention_g * attention_v * tf.rsqrt(tf.reduce_sum(tf.square(attention_v)))
        mixed += attention_b
    return tf.reduce_sum(attention_v * tf.tanh(mixed), [2])


def additive_score(mechanism: BaseAttentionMechanism, query: Any, normalize: bool) -> Any:
    """Returns `bahdanau_score`, with variables of the current scope."""
    query = mechanism.query_layer(query)
    units = mechanism.keys.shape[2].value
    variables = [tf.get_variable("attention_v", [units], query.dtype)]
    if normalize:
        variables.append(tf.get_variable("attention_g", [], query.dtype, tf.constant_initializer(units**-0.5)))
        variables.append(tf.get_variable("attention_b", [units], query.dtype, tf.zeros_initializer()))
    return bahdanau_score(query, mechanism.keys, *variables)


def _of_score_alone(probability_fn: Any) -> Any:
    return lambda score, _: (probability_fn or tf.nn.softmax)(score)


@public
class LuongAttention(BaseAttentionMechanism):
    """Multiplicative attention (Luong et al., 2015)."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        probability_fn: Any = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Any = None,
        name: str = "LuongAttention",
    ) -> None:
        super().__init__(
            None,
            memory,
            _of_score_alone(probability_fn),
            memory_sequence_length,
            projection(num_units, "memory_layer", dtype),
            True,
            score_mask_value,
            custom_key_value_fn,
            name,
        )
        self._num_units = num_units
        self._scale = scale
        self._name = name

    def __call__(self, query: Any, state: Any) -> tuple[Any, Any]:
        """Returns the alignments, which are also the next state."""
        with tf.variable_scope(None, "luong_attention", [query]):
            score = luong_score(query, self._keys, self._scale)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


@public
class BahdanauAttention(BaseAttentionMechanism):
    """Additive attention (Bahdanau et al., 2015). `normalize` adds weight normalization."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        probability_fn: Any = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Any = None,
        name: str = "BahdanauAttention",
    ) -> None:
        super().__init__(
            projection(num_units, "query_layer", dtype),
            memory,
            _of_score_alone(probability_fn),
            memory_sequence_length,
            projection(num_units, "memory_layer", dtype),
            True,
            score_mask_value,
            custom_key_value_fn,
            name,
        )
        self._num_units = num_units
        self._normalize = normalize
        self._name = name

    def __call__(self, query: Any, state: Any) -> tuple[Any, Any]:
        """Returns the alignments, which are also the next state."""
        with tf.variable_scope(None, "bahdanau_attention", [query]):
            score = additive_score(self, query, self._normalize)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


@public
def hardmax(logits: Any, name: str | None = None) -> Any:
    """Returns 1 at the first largest value along the last axis, and 0 elsewhere."""
    with tf.name_scope(name, "Hardmax", [logits]):
        logits = tf.convert_to_tensor(logits, name="logits")
        return tf.one_hot(tf.argmax(logits, -1), logits.shape[-1].value or tf.shape(logits)[-1], dtype=logits.dtype)
