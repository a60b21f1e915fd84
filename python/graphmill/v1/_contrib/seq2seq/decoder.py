"""The loop that drives a decoder, and the plainest decoder."""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public
from graphmill.v1._contrib.seq2seq.helpers import Helper
from graphmill.v1._framework import nest
from graphmill.v1._framework.conversion import constant_value
from graphmill.v1._rnn.cell import assert_like_rnncell, static_shape_of_size
from graphmill.v1._rnn.steps import transpose_batch_time


@public
class Decoder:
    """What `dynamic_decode` drives. A subclass defines the three sizes, `initialize` and `step`."""

    @property
    def batch_size(self) -> Any:
        """The number of sequences."""
        raise NotImplementedError(f"{type(self).__name__} does not define batch_size.")

    @property
    def output_size(self) -> Any:
        """The shapes of one step's outputs, without the batch."""
        raise NotImplementedError(f"{type(self).__name__} does not define output_size.")

    @property
    def output_dtype(self) -> Any:
        """The dtypes of one step's outputs."""
        raise NotImplementedError(f"{type(self).__name__} does not define output_dtype.")

    @property
    def tracks_own_finished(self) -> bool:
        """Whether `step` alone says what is finished. Otherwise a sequence that has finished stays so."""
        return False

    def initialize(self, name: str | None = None) -> Any:
        """Returns which sequences are finished already, the first inputs and the first state."""
        raise NotImplementedError(f"{type(self).__name__} does not define initialize.")

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> Any:
        """Returns the outputs, the next state, the next inputs, and which sequences are finished."""
        raise NotImplementedError(f"{type(self).__name__} does not define step.")

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> Any:
        """Returns the outputs and state as the caller should get them. A decoder need not define it."""
        raise NotImplementedError


def _is_per_sequence(value: Any) -> bool:
    return not isinstance(value, tf.TensorArray) and value.shape.ndims != 0


def _keep_if_finished(finished: Any, old: Any, new: Any) -> Any:
    if not _is_per_sequence(old):
        return new
    new.set_shape(old.shape)
    return tf.where(finished, old, new)


def _output_arrays(decoder: Decoder) -> Any:
    known = constant_value(tf.convert_to_tensor(decoder.batch_size))
    batch = tf.TensorShape([None if known is None else int(known)])

    def array(size: Any, dtype: Any) -> Any:
        shape = batch.concatenate(static_shape_of_size(size))
        return tf.TensorArray(dtype, size=0, dynamic_size=True, element_shape=shape)

    return nest.map_structure(array, decoder.output_size, decoder.output_dtype)


@public
def dynamic_decode(
    decoder: Decoder,
    output_time_major: bool = False,
    impute_finished: bool = False,
    maximum_iterations: Any = None,
    parallel_iterations: int = 32,
    swap_memory: bool = False,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """Steps until every sequence is finished, and returns the outputs, the last state and the lengths.

    With `impute_finished`, a finished sequence gives zeros and keeps its state.
    """
    if not isinstance(decoder, Decoder):
        raise TypeError(f"Expected decoder to be type Decoder, but it is a {type(decoder).__name__}.")

    def body(time: Any, arrays: Any, state: Any, inputs: Any, finished: Any, lengths: Any) -> Any:
        outputs, next_state, next_inputs, now_finished = decoder.step(time, inputs, state)
        nest.assert_same_structure(state, next_state)
        if not decoder.tracks_own_finished:
            now_finished = tf.logical_or(now_finished, finished)
        lengths = tf.where(finished, lengths, tf.fill(tf.shape(lengths), time + 1))
        if impute_finished:
            outputs = nest.map_structure(lambda x: tf.where(finished, tf.zeros_like(x), x), outputs)
            next_state = nest.map_structure(lambda old, new: _keep_if_finished(finished, old, new), state, next_state)
        arrays = nest.map_structure(lambda array, output: array.write(time, output), arrays, outputs)
        return time + 1, arrays, next_state, next_inputs, now_finished, lengths

    with tf.variable_scope(scope, "decoder"):
        if maximum_iterations is not None:
            maximum_iterations = tf.convert_to_tensor(maximum_iterations, tf.int32, name="maximum_iterations")
            if maximum_iterations.shape.ndims not in (0, None):
                raise ValueError(f"maximum_iterations must be a scalar, but has shape {maximum_iterations.shape}.")
        finished, inputs, state = decoder.initialize()
        _, arrays, state, _, _, lengths = tf.while_loop(
            lambda *loop: tf.logical_not(tf.reduce_all(loop[4])),
            body,
            (tf.constant(0), _output_arrays(decoder), state, inputs, finished, tf.zeros_like(finished, tf.int32)),
            parallel_iterations=parallel_iterations,
            swap_memory=swap_memory,
            maximum_iterations=maximum_iterations,
        )
        outputs = nest.map_structure(lambda array: array.stack(), arrays)
        with contextlib.suppress(NotImplementedError):
            outputs, state = decoder.finalize(outputs, state, lengths)
        if not output_time_major:
            outputs = nest.map_structure(transpose_batch_time, outputs)
    return outputs, state, lengths


def require_layer(name: str, layer: Any) -> None:
    """Raises TypeError unless `layer` is None or a layer, of tf.layers or of Keras."""
    if layer is not None and not hasattr(layer, "compute_output_shape"):
        raise TypeError(f"{name} must be a Layer, such as tf.layers.Dense(units), but is {layer!r}.")


@public
class BasicDecoderOutput(NamedTuple):
    """A step's scores, and what the helper chose from them."""

    rnn_output: Any
    sample_id: Any


@public
class BasicDecoder(Decoder):
    """Steps a cell, while a helper chooses each next input."""

    def __init__(self, cell: Any, helper: Helper, initial_state: Any, output_layer: Any = None) -> None:
        assert_like_rnncell("cell", cell)
        if not isinstance(helper, Helper):
            raise TypeError(f"helper must be a Helper, but is a {type(helper).__name__}.")
        require_layer("output_layer", output_layer)
        self._cell = cell
        self._helper = helper
        self._initial_state = initial_state
        self._output_layer = output_layer

    @property
    def batch_size(self) -> Any:
        """The helper's batch size."""
        return self._helper.batch_size

    def _rnn_output_size(self) -> Any:
        if self._output_layer is None:
            return self._cell.output_size
        shapes = nest.map_structure(lambda size: tf.TensorShape([None]).concatenate(size), self._cell.output_size)
        return nest.map_structure(lambda shape: shape[1:], self._output_layer.compute_output_shape(shapes))

    @property
    def output_size(self) -> Any:
        """The shapes of a step's scores and samples."""
        return BasicDecoderOutput(self._rnn_output_size(), self._helper.sample_ids_shape)

    @property
    def output_dtype(self) -> Any:
        """The scores have the state's dtype."""
        dtype = nest.flatten(self._initial_state)[0].dtype.base_dtype
        scores = nest.map_structure(lambda _: dtype, self._rnn_output_size())
        return BasicDecoderOutput(scores, self._helper.sample_ids_dtype)

    def initialize(self, name: str | None = None) -> Any:
        """Returns which sequences are finished already, the first inputs and the first state."""
        return (*self._helper.initialize(), self._initial_state)

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> Any:
        """Returns the outputs, the next state, the next inputs, and which sequences are finished."""
        with tf.name_scope(name, "BasicDecoderStep"):
            scores, state = self._cell(inputs, state)
            if self._output_layer is not None:
                scores = self._output_layer(scores)
            ids = self._helper.sample(time=time, outputs=scores, state=state)
            finished, inputs, state = self._helper.next_inputs(time=time, outputs=scores, state=state, sample_ids=ids)
        return BasicDecoderOutput(scores, ids), state, inputs, finished
