"""Whole models: an unrolled encoder, whose last state starts a decoder."""

from __future__ import annotations

import copy
import functools
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._contrib.legacy_seq2seq import public
from graphmill.v1._contrib.legacy_seq2seq.decoders import (
    embedding_attention_decoder,
    embedding_rnn_decoder,
    extract_argmax_and_embed,
    rnn_decoder,
)

_Decoded = tuple[list[Any], Any]


def _encode_ids(ids: Any, cell: Any, symbols: int, embedding_size: int) -> Any:
    embedded = tf.contrib.rnn.EmbeddingWrapper(cell, symbols, embedding_size)
    return tf.nn.static_rnn(embedded, ids, dtype=tf.get_variable_scope().dtype)


def _decode_either_way(decode: Callable[[bool], _Decoded], feed_previous: Any) -> _Decoded:
    """Returns `decode(feed_previous)`. For a tensor, both decoders are built, on the same variables."""
    if isinstance(feed_previous, bool):
        return decode(feed_previous)

    def branch(feeds: bool) -> _Decoded:
        with tf.variable_scope(tf.get_variable_scope(), reuse=None if feeds else True):
            return decode(feeds)

    outputs, state = tf.cond(feed_previous, lambda: branch(True), lambda: branch(False), strict=True)
    return outputs, state


@public
def basic_rnn_seq2seq(
    encoder_inputs: Any, decoder_inputs: Any, cell: Any, dtype: Any = tf.float32, scope: Any = None
) -> _Decoded:
    """Encodes with a copy of the cell and decodes with the cell. Returns the outputs and the last state."""
    with tf.variable_scope(scope or "basic_rnn_seq2seq"):
        _, state = tf.nn.static_rnn(copy.deepcopy(cell), encoder_inputs, dtype=dtype)
        return rnn_decoder(decoder_inputs, state, cell)


@public
def tied_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    loop_function: Any = None,
    dtype: Any = tf.float32,
    scope: Any = None,
) -> _Decoded:
    """`basic_rnn_seq2seq` in which both halves share the cell's variables."""
    scope = scope or "tied_rnn_seq2seq"
    with tf.variable_scope("combined_tied_rnn_seq2seq") as outer:
        _, state = tf.nn.static_rnn(cell, encoder_inputs, dtype=dtype, scope=scope)
        outer.reuse_variables()
        return rnn_decoder(decoder_inputs, state, cell, loop_function, scope)


def _decode_ids(
    ids: Any, state: Any, cell: Any, symbols: int, embedding_size: int, projection: Any, feed_previous: Any
) -> _Decoded:
    if projection is None:
        cell = tf.contrib.rnn.OutputProjectionWrapper(cell, symbols)
    decode = functools.partial(embedding_rnn_decoder, ids, state, cell, symbols, embedding_size, projection)
    return _decode_either_way(lambda feeds: decode(feeds, isinstance(feed_previous, bool)), feed_previous)


@public
def embedding_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> _Decoded:
    """`basic_rnn_seq2seq` over ids. The outputs are logits, unless the caller applies `output_projection`."""
    with tf.variable_scope(scope or "embedding_rnn_seq2seq", dtype=dtype):
        _, state = _encode_ids(encoder_inputs, copy.deepcopy(cell), num_encoder_symbols, embedding_size)
        return _decode_ids(
            decoder_inputs, state, cell, num_decoder_symbols, embedding_size, output_projection, feed_previous
        )


@public
def embedding_tied_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_decoder_symbols: int | None = None,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> _Decoded:
    """`tied_rnn_seq2seq` over ids, with one embedding for both halves."""
    with tf.variable_scope(scope or "embedding_tied_rnn_seq2seq", dtype=dtype) as opened:
        table = tf.get_variable("embedding", [num_symbols, embedding_size])
        sources = [tf.nn.embedding_lookup(table, ids) for ids in encoder_inputs]
        targets = [tf.nn.embedding_lookup(table, ids) for ids in decoder_inputs]
        if output_projection is None:
            cell = tf.contrib.rnn.OutputProjectionWrapper(cell, num_decoder_symbols or num_symbols)
        feed_back = extract_argmax_and_embed(table, output_projection, isinstance(feed_previous, bool))
        return _decode_either_way(
            lambda feeds: tied_rnn_seq2seq(sources, targets, cell, feed_back if feeds else None, opened.dtype),
            feed_previous,
        )


@public
def embedding_attention_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> _Decoded:
    """`embedding_rnn_seq2seq` whose decoder attends to the encoder's outputs."""
    with tf.variable_scope(scope or "embedding_attention_seq2seq", dtype=dtype):
        outputs, state = _encode_ids(encoder_inputs, copy.deepcopy(cell), num_encoder_symbols, embedding_size)
        if output_projection is None:
            cell = tf.contrib.rnn.OutputProjectionWrapper(cell, num_decoder_symbols)
        decode = functools.partial(
            embedding_attention_decoder,
            decoder_inputs,
            state,
            tf.stack(outputs, 1),
            cell,
            num_decoder_symbols,
            embedding_size,
            num_heads,
            output_projection=output_projection,
            update_embedding_for_previous=isinstance(feed_previous, bool),
            initial_state_attention=initial_state_attention,
        )
        return _decode_either_way(lambda feeds: decode(feed_previous=feeds), feed_previous)


@public
def one2many_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs_dict: Any,
    enc_cell: Any,
    dec_cells_dict: Any,
    num_encoder_symbols: int,
    num_decoder_symbols_dict: Any,
    embedding_size: int,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """One encoder with several decoders. Returns their outputs and their last states, by name."""
    outputs, states = {}, {}
    with tf.variable_scope(scope or "one2many_rnn_seq2seq", dtype=dtype):
        _, state = _encode_ids(encoder_inputs, enc_cell, num_encoder_symbols, embedding_size)
        for name, ids in decoder_inputs_dict.items():
            with tf.variable_scope(f"one2many_decoder_{name}"):
                outputs[name], states[name] = _decode_ids(
                    ids,
                    state,
                    dec_cells_dict[name],
                    num_decoder_symbols_dict[name],
                    embedding_size,
                    None,
                    feed_previous,
                )
    return outputs, states
