"""Unrolled decoders, with and without attention and embeddings."""

from __future__ import annotations

import contextlib
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._contrib.legacy_seq2seq import public
from graphmill.v1._rnn.cell import linear


@public
def rnn_decoder(
    decoder_inputs: Any, initial_state: Any, cell: Any, loop_function: Any = None, scope: Any = None
) -> tuple[list[Any], Any]:
    """Returns each step's output and the last state. `loop_function(output, step)` makes all inputs but the first."""
    outputs: list[Any] = []
    state = initial_state
    with tf.variable_scope(scope or "rnn_decoder"):
        for step, inputs in enumerate(decoder_inputs):
            output, state = cell(_step_input(inputs, outputs, step, loop_function), state)
            outputs.append(output)
    return outputs, state


def _step_input(given: Any, outputs: list[Any], step: int, loop_function: Any) -> Any:
    """Returns a step's input. From the second step on, the current scope reuses its variables."""
    if step == 0:
        return given
    tf.get_variable_scope().reuse_variables()
    if loop_function is None:
        return given
    with tf.variable_scope("loop_function"):
        return loop_function(outputs[-1], step)


def extract_argmax_and_embed(embedding: Any, output_projection: Any = None, update_embedding: bool = True) -> Any:
    """Returns a loop function that embeds the likeliest symbol."""

    def loop_function(output: Any, _: int) -> Any:
        logits = output if output_projection is None else tf.nn.xw_plus_b(output, *output_projection)
        vectors = tf.nn.embedding_lookup(embedding, tf.argmax(logits, 1))
        return vectors if update_embedding else tf.stop_gradient(vectors)

    return loop_function


def _embedded(
    ids: Any, shape: list[int], projection: Any, feed_previous: bool, update_embedding: bool
) -> tuple[list[Any], Any]:
    """Makes the variable "embedding", and returns the steps' vectors and the loop function."""
    if projection is not None:
        tf.convert_to_tensor(projection[1]).shape.assert_is_compatible_with(shape[:1])
    table = tf.get_variable("embedding", shape)
    loop_function = extract_argmax_and_embed(table, projection, update_embedding) if feed_previous else None
    return [tf.nn.embedding_lookup(table, step) for step in ids], loop_function


@public
def embedding_rnn_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """`rnn_decoder` over ids. With `feed_previous` it reads only the first, and then its own likeliest symbols."""
    with tf.variable_scope(scope or "embedding_rnn_decoder"):
        inputs, loop_function = _embedded(
            decoder_inputs,
            [num_symbols, embedding_size],
            output_projection,
            feed_previous,
            update_embedding_for_previous,
        )
        return rnn_decoder(inputs, initial_state, cell, loop_function)


def _attention_reader(memory: Any, num_heads: int) -> Callable[[Any], list[Any]]:
    """Makes each head's variables, and returns the function from a state to what the heads read."""
    depth = memory.shape[2].value
    heads = []
    for head in range(num_heads):
        kernel = tf.get_variable(f"AttnW_{head}", [1, 1, depth, depth])
        heads.append((tf.tensordot(memory, kernel[0, 0], 1), tf.get_variable(f"AttnV_{head}", [depth])))

    def read(state: Any) -> list[Any]:
        contexts = []
        for head, (keys, direction) in enumerate(heads):
            with tf.variable_scope(f"Attention_{head}"):
                query = linear(state, depth, True)[:, None]
                weights = tf.nn.softmax(tf.reduce_sum(direction * tf.tanh(keys + query), 2))
                contexts.append(tf.reduce_sum(weights[..., None] * memory, 1))
        return contexts

    return read


@public
def attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: Any,
    cell: Any,
    output_size: int | None = None,
    num_heads: int = 1,
    loop_function: Any = None,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> tuple[list[Any], Any]:
    """`rnn_decoder` that attends to [batch, time, depth] states (Vinyals et al., 2015)."""
    if not decoder_inputs or num_heads < 1:
        raise ValueError(f"attention_decoder needs a step and a head, but has {len(decoder_inputs)} and {num_heads}.")
    if attention_states.shape[2].value is None:
        raise ValueError(f"Shape[2] of attention_states must be known, but the shape is {attention_states.shape}.")
    outputs: list[Any] = []
    state = initial_state
    with tf.variable_scope(scope or "attention_decoder", dtype=dtype) as opened:
        read = _attention_reader(attention_states, num_heads)
        nothing = tf.zeros([tf.shape(decoder_inputs[0])[0], attention_states.shape[2].value], attention_states.dtype)
        contexts = read(state) if initial_state_attention else [nothing] * num_heads
        for step, given in enumerate(decoder_inputs):
            inputs = _step_input(given, outputs, step, loop_function)
            output, state = cell(linear([inputs, *contexts], inputs.shape[1].value, True), state)
            with tf.variable_scope(opened, reuse=True) if initial_state_attention else contextlib.nullcontext():
                contexts = read(state)
            with tf.variable_scope("AttnOutputProjection"):
                outputs.append(linear([output, *contexts], output_size or cell.output_size, True))
    return outputs, state


@public
def embedding_attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_size: int | None = None,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> tuple[list[Any], Any]:
    """`attention_decoder` over ids, which are read as in `embedding_rnn_decoder`."""
    with tf.variable_scope(scope or "embedding_attention_decoder", dtype=dtype):
        inputs, loop_function = _embedded(
            decoder_inputs,
            [num_symbols, embedding_size],
            output_projection,
            feed_previous,
            update_embedding_for_previous,
        )
        return attention_decoder(
            inputs,
            initial_state,
            attention_states,
            cell,
            output_size,
            num_heads,
            loop_function,
            initial_state_attention=initial_state_attention,
        )
