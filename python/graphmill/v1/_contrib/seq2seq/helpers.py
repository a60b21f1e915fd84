"""Helpers that feed a decoder with its own choices."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public


@public
class Helper:
    """Chooses a decoder's inputs. A subclass defines the batch size and the three methods."""

    _batch_size: Any = None
    _sample_ids_shape: Any = ()
    _sample_ids_dtype: Any = tf.int32

    @property
    def batch_size(self) -> Any:
        """The number of sequences."""
        if self._batch_size is None:
            raise ValueError(f"{type(self).__name__} has no batch_size: it defines none, or is not initialized yet.")
        return self._batch_size

    @property
    def sample_ids_shape(self) -> Any:
        """The shape of one sequence's sample."""
        return tf.TensorShape(self._sample_ids_shape)

    @property
    def sample_ids_dtype(self) -> Any:
        """The samples' dtype."""
        return self._sample_ids_dtype

    def initialize(self, name: str | None = None) -> Any:
        """Returns which sequences are finished already, and the first inputs."""
        raise NotImplementedError(f"{type(self).__name__} does not define initialize.")

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        """Returns what is chosen from a step's outputs."""
        raise NotImplementedError(f"{type(self).__name__} does not define sample.")

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        """Returns which sequences are finished, the next inputs and the next state."""
        raise NotImplementedError(f"{type(self).__name__} does not define next_inputs.")


def embedding_function(embedding: Any) -> Any:
    """Returns a function from ids to vectors, given one already or a table."""
    return embedding if callable(embedding) else lambda ids: tf.nn.embedding_lookup(embedding, ids)


def checked_tokens(start_tokens: Any, end_token: Any) -> tuple[Any, Any]:
    """Returns an int32 vector and an int32 scalar."""
    starts = tf.convert_to_tensor(start_tokens, tf.int32, name="start_tokens")
    end = tf.convert_to_tensor(end_token, tf.int32, name="end_token")
    if starts.shape.ndims not in (1, None):
        raise ValueError(f"start_tokens must be a vector, with a token for each sequence, not of shape {starts.shape}.")
    if end.shape.ndims not in (0, None):
        raise ValueError(f"end_token must be a scalar, but has shape {end.shape}.")
    return starts, end


def draw_ids(logits: Any, seed: int | None) -> Any:
    """Draws an int32 class for each row."""
    return tf.multinomial(logits, 1, seed=seed, output_dtype=tf.int32)[:, 0]


@public
class CustomHelper(Helper):
    """A helper made of three functions, which stand for its three methods."""

    def __init__(
        self,
        initialize_fn: Any,
        sample_fn: Any,
        next_inputs_fn: Any,
        sample_ids_shape: Any = None,
        sample_ids_dtype: Any = None,
    ) -> None:
        self._initialize_fn = initialize_fn
        self._sample_fn = sample_fn
        self._next_inputs_fn = next_inputs_fn
        self._sample_ids_shape = sample_ids_shape or ()
        self._sample_ids_dtype = sample_ids_dtype or tf.int32

    def initialize(self, name: str | None = None) -> Any:
        """Returns `initialize_fn()`."""
        with tf.name_scope(name, f"{type(self).__name__}Initialize"):
            finished, inputs = self._initialize_fn()
            self._batch_size = tf.size(finished)
        return finished, inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        """Returns what `sample_fn` does."""
        with tf.name_scope(name, f"{type(self).__name__}Sample"):
            return self._sample_fn(time=time, outputs=outputs, state=state)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        """Returns what `next_inputs_fn` does."""
        with tf.name_scope(name, f"{type(self).__name__}NextInputs"):
            return self._next_inputs_fn(time=time, outputs=outputs, state=state, sample_ids=sample_ids)


@public
class GreedyEmbeddingHelper(Helper):
    """Feeds back the embedding of the likeliest token, until that is `end_token`."""

    def __init__(self, embedding: Any, start_tokens: Any, end_token: Any) -> None:
        self._embedding_fn = embedding_function(embedding)
        self._start_tokens, self._end_token = checked_tokens(start_tokens, end_token)
        self._batch_size = tf.size(self._start_tokens)
        self._start_inputs = self._embedding_fn(self._start_tokens)

    def initialize(self, name: str | None = None) -> Any:
        """Starts from the embedded start tokens."""
        return tf.tile([False], [self._batch_size]), self._start_inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        """Returns the likeliest tokens."""
        return tf.argmax(outputs, -1, output_type=tf.int32)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        """Embeds the chosen tokens."""
        finished = tf.equal(sample_ids, self._end_token)
        inputs = tf.cond(tf.reduce_all(finished), lambda: self._start_inputs, lambda: self._embedding_fn(sample_ids))
        return finished, inputs, state


@public
class SampleEmbeddingHelper(GreedyEmbeddingHelper):
    """Feeds back the embedding of a token that is drawn at random. A higher temperature gives more variety."""

    def __init__(
        self,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        softmax_temperature: Any = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(embedding, start_tokens, end_token)
        self._softmax_temperature = softmax_temperature
        self._seed = seed

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        """Draws tokens, taking the outputs as logits."""
        logits = outputs if self._softmax_temperature is None else outputs / self._softmax_temperature
        return draw_ids(logits, self._seed)


@public
class InferenceHelper(Helper):
    """Feeds back `next_inputs_fn(sample_fn(outputs))`, until `end_fn` of the sample holds."""

    def __init__(
        self,
        sample_fn: Any,
        sample_shape: Any,
        sample_dtype: Any,
        start_inputs: Any,
        end_fn: Any,
        next_inputs_fn: Any = None,
    ) -> None:
        self._sample_fn = sample_fn
        self._sample_ids_shape = sample_shape
        self._sample_ids_dtype = sample_dtype
        self._start_inputs = tf.convert_to_tensor(start_inputs, name="start_inputs")
        self._end_fn = end_fn
        self._next_inputs_fn = next_inputs_fn
        self._batch_size = tf.shape(self._start_inputs)[0]

    def initialize(self, name: str | None = None) -> Any:
        """Starts from `start_inputs`."""
        return tf.tile([False], [self._batch_size]), self._start_inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        """Returns `sample_fn(outputs)`."""
        return self._sample_fn(outputs)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        """Makes the next inputs from the samples."""
        inputs = sample_ids if self._next_inputs_fn is None else self._next_inputs_fn(sample_ids)
        return self._end_fn(sample_ids), inputs, state
