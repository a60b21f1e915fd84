"""Helpers that feed a decoder with the true sequence, or with a mix of that and its own choices."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public
from graphmill.v1._contrib.seq2seq.helpers import Helper, draw_ids, embedding_function
from graphmill.v1._rnn.steps import transpose_batch_time


def unstack_ta(inp: Any) -> Any:
    """Returns a TensorArray of the rows of a tensor."""
    return tf.TensorArray(inp.dtype, size=tf.shape(inp)[0], element_shape=inp.shape[1:]).unstack(inp)


@public
class TrainingHelper(Helper):
    """Feeds `inputs` step by step, whatever the decoder predicts."""

    def __init__(self, inputs: Any, sequence_length: Any, time_major: bool = False, name: str | None = None) -> None:
        with tf.name_scope(name, "TrainingHelper"):
            self._inputs = tf.convert_to_tensor(inputs, name="inputs")
            by_time = self._inputs if time_major else transpose_batch_time(self._inputs)
            self._input_tas = unstack_ta(by_time)
            self._sequence_length = tf.convert_to_tensor(sequence_length, name="sequence_length")
            if self._sequence_length.shape.ndims not in (1, None):
                raise ValueError(
                    f"Expected sequence_length to be a vector, not of shape {self._sequence_length.shape}."
                )
            self._zero_inputs = tf.zeros(tf.shape(by_time)[1:], by_time.dtype)
            self._zero_inputs.set_shape(by_time.shape[1:])
            self._batch_size = tf.size(self._sequence_length)

    @property
    def inputs(self) -> Any:
        """The true sequences."""
        return self._inputs

    @property
    def sequence_length(self) -> Any:
        """Their lengths."""
        return self._sequence_length

    def _true_inputs(self, time: Any) -> tuple[Any, Any]:
        finished = self._sequence_length <= tf.cast(time, self._sequence_length.dtype)
        return finished, tf.cond(tf.reduce_all(finished), lambda: self._zero_inputs, lambda: self._input_tas.read(time))

    def initialize(self, name: str | None = None) -> Any:
        """Starts from the first step of `inputs`."""
        with tf.name_scope(name, "TrainingHelperInitialize"):
            return self._true_inputs(0)

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        """Returns the likeliest tokens, which are not fed back."""
        with tf.name_scope(name, "TrainingHelperSample"):
            return tf.argmax(outputs, -1, output_type=tf.int32)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None) -> Any:
        """Reads the next step of `inputs`."""
        with tf.name_scope(name, "TrainingHelperNextInputs"):
            return (*self._true_inputs(time + 1), state)


def _checked_probability(probability: Any) -> Any:
    tensor = tf.convert_to_tensor(probability, name="sampling_probability")
    if tensor.shape.ndims not in (0, 1, None):
        raise ValueError(f"sampling_probability must be a scalar or a vector, but has shape {tensor.shape}.")
    return tf.cast(tensor, tf.float32)


@public
class ScheduledEmbeddingTrainingHelper(TrainingHelper):
    """Scheduled sampling (Bengio et al., 2015): by chance, a drawn token's embedding replaces the true input."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: Any,
        embedding: Any,
        sampling_probability: Any,
        time_major: bool = False,
        seed: int | None = None,
        scheduling_seed: int | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(inputs, sequence_length, time_major, name)
        self._embedding_fn = embedding_function(embedding)
        self._sampling_probability = _checked_probability(sampling_probability)
        self._seed = seed
        self._scheduling_seed = scheduling_seed

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        """Returns the drawn tokens, and -1 where the true input is kept."""
        with tf.name_scope(name, "ScheduledEmbeddingTrainingHelperSample"):
            draws = tf.random_uniform([self.batch_size], seed=self._scheduling_seed) < self._sampling_probability
            return tf.where(draws, draw_ids(outputs, self._seed), tf.fill([self.batch_size], -1))

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None) -> Any:
        """Mixes the true inputs with the drawn tokens' embeddings."""
        finished, truth, state = super().next_inputs(time, outputs, state, name=name)
        inputs = tf.where(sample_ids >= 0, self._embedding_fn(tf.maximum(sample_ids, 0)), truth)
        inputs.set_shape(truth.shape)
        return finished, inputs, state


@public
class ScheduledOutputTrainingHelper(TrainingHelper):
    """Scheduled sampling in which the output itself, or `next_inputs_fn` of it, replaces the true input."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: Any,
        sampling_probability: Any,
        time_major: bool = False,
        seed: int | None = None,
        next_inputs_fn: Any = None,
        auxiliary_inputs: Any = None,
        name: str | None = None,
    ) -> None:
        self._auxiliary_depth = None
        if auxiliary_inputs is not None:
            self._auxiliary_depth = tf.shape(auxiliary_inputs)[-1]
            inputs = tf.concat([inputs, auxiliary_inputs], -1)
        super().__init__(inputs, sequence_length, time_major, name)
        self._sampling_probability = _checked_probability(sampling_probability)
        self._seed = seed
        self._next_inputs_fn = next_inputs_fn

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        """Returns 1 where the output is fed back, and 0 elsewhere."""
        with tf.name_scope(name, "ScheduledOutputTrainingHelperSample"):
            return tf.cast(tf.random_uniform([self.batch_size], seed=self._seed) < self._sampling_probability, tf.int32)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None) -> Any:
        """Mixes the true inputs with the outputs. Auxiliary inputs are always the true ones."""
        finished, truth, state = super().next_inputs(time, outputs, state, name=name)
        own = outputs if self._next_inputs_fn is None else self._next_inputs_fn(outputs)
        if self._auxiliary_depth is not None:
            own = tf.concat([own, truth[..., -self._auxiliary_depth :]], -1)
        inputs = tf.where(sample_ids > 0, own, truth)
        inputs.set_shape(truth.shape)
        return finished, inputs, state
