"""The decoders of TensorFlow 1.0, which a function steers: it gives the next input, and says when to stop.

Such a function takes `(time, cell_state, cell_input, cell_output, context_state)`, and returns `(done, next_state,
next_input, emitted, context_state)`. In the first call the state and the output are None.
"""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public
from graphmill.v1._rnn.steps import transpose_batch_time

_DecoderFunction = Callable[..., Any]


@public
def dynamic_rnn_decoder(
    cell: Any,
    decoder_fn: _DecoderFunction,
    inputs: Any = None,
    sequence_length: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
    name: str | None = None,
) -> Any:
    """Runs a cell until `decoder_fn` or the lengths say stop. Returns the outputs, the last state and the context."""
    with tf.name_scope(name, "dynamic_rnn_decoder", [inputs, sequence_length]):
        if inputs is not None:
            inputs = tf.convert_to_tensor(inputs)
            inputs = inputs if time_major else transpose_batch_time(inputs)
            inputs = tf.concat([inputs, tf.zeros_like(inputs[:1])], 0)  # The last step asks for one more.

        def loop_fn(time: Any, output: Any, state: Any, context: Any) -> Any:
            given = None if inputs is None else inputs[time]
            done, state, next_input, emitted, context = decoder_fn(time, state, given, output, context)
            if done is None:
                if sequence_length is None:
                    raise ValueError("This decoder_fn does not say when to stop, so sequence_length is needed.")
                done = time >= tf.cast(sequence_length, tf.int32) + tf.zeros(tf.shape(next_input)[:1], tf.int32)
            return done, next_input, state, emitted, context

        steps, state, context = tf.nn.raw_rnn(cell, loop_fn, parallel_iterations, swap_memory, scope)
        return steps.stack() if time_major else transpose_batch_time(steps.stack()), state, context


@public
def simple_decoder_fn_train(encoder_state: Any, name: str | None = None) -> _DecoderFunction:
    """Returns a decoder function that starts from the encoder's state and feeds the given inputs."""

    def decoder_fn(time: Any, cell_state: Any, cell_input: Any, cell_output: Any, context_state: Any) -> Any:
        return None, encoder_state if cell_state is None else cell_state, cell_input, cell_output, context_state

    return decoder_fn


@public
def simple_decoder_fn_inference(
    output_fn: Callable[[Any], Any] | None,
    encoder_state: Any,
    embeddings: Any,
    start_of_sequence_id: Any,
    end_of_sequence_id: Any,
    maximum_length: Any,
    num_decoder_symbols: Any,
    dtype: Any = tf.int32,
    name: str | None = None,
) -> _DecoderFunction:
    """Returns a decoder function that emits logits, and feeds back the embedding of the likeliest symbol."""

    def decoder_fn(time: Any, cell_state: Any, cell_input: Any, cell_output: Any, context_state: Any) -> Any:
        if cell_input is not None:
            raise ValueError("A decoder that infers makes its own inputs. Give dynamic_rnn_decoder none.")
        if cell_output is None:
            batch = tf.shape(tf.nest.flatten(encoder_state)[0])[:1]
            symbols, done = tf.fill(batch, tf.cast(start_of_sequence_id, dtype)), tf.zeros(batch, tf.bool)
            cell_state, logits = encoder_state, tf.zeros([num_decoder_symbols])
        else:
            logits = cell_output if output_fn is None else output_fn(cell_output)
            symbols = tf.cast(tf.argmax(logits, 1), dtype)
            done = tf.equal(symbols, tf.cast(end_of_sequence_id, dtype))
        done |= time > tf.cast(maximum_length, time.dtype)
        return done, cell_state, tf.gather(embeddings, symbols), logits, context_state

    return decoder_fn


@public
def prepare_attention(attention_states: Any, attention_option: str, num_units: int, reuse: bool = False) -> Any:
    """Returns the keys, the values, and the functions that read the values and join the result to a query."""
    if attention_option not in ("bahdanau", "luong"):
        raise ValueError(f"attention_option must be 'bahdanau' or 'luong', not {attention_option!r}.")
    with tf.variable_scope("attention_keys", reuse=reuse) as scope:
        keys = tf.contrib.layers.linear(attention_states, num_units, biases_initializer=None, scope=scope)
    if attention_option == "bahdanau":
        with tf.variable_scope("attention_score", reuse=reuse):
            query_weights = tf.get_variable("attnW", [num_units, num_units])
            score_weights = tf.get_variable("attnV", [num_units])
    with tf.variable_scope("attention_construct", reuse=reuse):
        joining_weights = tf.get_variable("weights", [num_units + int(attention_states.shape[-1]), num_units])

    def score_fn(query: Any, keys: Any, values: Any) -> Any:
        if attention_option == "bahdanau":
            terms = score_weights * tf.tanh(keys + tf.matmul(query, query_weights)[:, None])
        else:
            terms = keys * query[:, None]
        return tf.reduce_sum(tf.nn.softmax(tf.reduce_sum(terms, 2))[..., None] * values, 1)

    def construct_fn(query: Any, keys: Any, values: Any) -> Any:
        return tf.matmul(tf.concat([query, score_fn(query, keys, values)], 1), joining_weights)

    return keys, attention_states, score_fn, construct_fn


def _with_attention(plain: _DecoderFunction, keys: Any, values: Any, construct_fn: Any) -> _DecoderFunction:
    """The attention takes the place of the cell's output, and is appended to its next input."""

    def decoder_fn(time: Any, cell_state: Any, cell_input: Any, cell_output: Any, context_state: Any) -> Any:
        attention = None if cell_output is None else construct_fn(cell_output, keys, values)
        done, state, next_input, emitted, context = plain(time, cell_state, cell_input, attention, context_state)
        appended = tf.zeros_like(keys[:, 0]) if attention is None else attention
        return done, state, tf.concat([next_input, appended], 1), emitted, context

    return decoder_fn


@public
def attention_decoder_fn_train(
    encoder_state: Any,
    attention_keys: Any,
    attention_values: Any,
    attention_score_fn: Any,
    attention_construct_fn: Any,
    name: str | None = None,
) -> _DecoderFunction:
    """Like `simple_decoder_fn_train`, with the attention of `prepare_attention`."""
    plain = simple_decoder_fn_train(encoder_state)
    return _with_attention(plain, attention_keys, attention_values, attention_construct_fn)


@public
def attention_decoder_fn_inference(
    output_fn: Callable[[Any], Any] | None,
    encoder_state: Any,
    attention_keys: Any,
    attention_values: Any,
    attention_score_fn: Any,
    attention_construct_fn: Any,
    embeddings: Any,
    start_of_sequence_id: Any,
    end_of_sequence_id: Any,
    maximum_length: Any,
    num_decoder_symbols: Any,
    dtype: Any = tf.int32,
    name: str | None = None,
) -> _DecoderFunction:
    """Like `simple_decoder_fn_inference`, with the attention of `prepare_attention`."""
    symbols = start_of_sequence_id, end_of_sequence_id, maximum_length, num_decoder_symbols, dtype
    plain = simple_decoder_fn_inference(output_fn, encoder_state, embeddings, *symbols)
    return _with_attention(plain, attention_keys, attention_values, attention_construct_fn)
