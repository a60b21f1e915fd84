"""The cell that adds attention to another."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public
from graphmill.v1._contrib.seq2seq.mechanisms import AttentionMechanism, projection
from graphmill.v1._framework import nest
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._rnn.cell import RNNCell, assert_like_rnncell, zero_state_tensors


def _shaped_like(old: Any, new: Any) -> Any:
    if isinstance(old, tf.Tensor) and isinstance(new, tf.Tensor):
        new = tf.identity(new)
        new.set_shape(old.shape)
    return new


@public
class AttentionWrapperState(NamedTuple):
    """The state of an AttentionWrapper. With several mechanisms, each of the last three fields is a tuple."""

    cell_state: Any
    attention: Any
    time: Any
    alignments: Any
    alignment_history: Any
    attention_state: Any

    def clone(self, **kwargs: Any) -> Any:
        """Returns a copy with some fields replaced by values of the same shapes."""
        return nest.map_structure(_shaped_like, self, self._replace(**kwargs))


def compute_attention(
    attention_mechanism: Any, cell_output: Any, attention_state: Any, attention_layer: Any
) -> tuple[Any, Any, Any]:
    """Returns one mechanism's attention, alignments and next state."""
    alignments, next_state = attention_mechanism(cell_output, state=attention_state)
    context = tf.squeeze(tf.matmul(tf.expand_dims(alignments, 1), attention_mechanism.values), [1])
    if attention_layer is not None:
        context = attention_layer(tf.concat([cell_output, context], 1))
    return context, alignments, next_state


@public
class AttentionWrapper(RNNCell):
    """Queries one or more mechanisms with a cell's output, and joins the result to the cell's next input."""

    def __init__(
        self,
        cell: Any,
        attention_mechanism: Any,
        attention_layer_size: Any = None,
        alignment_history: bool = False,
        cell_input_fn: Any = None,
        output_attention: bool = True,
        initial_cell_state: Any = None,
        name: str | None = None,
        attention_layer: Any = None,
        attention_fn: Any = None,
    ) -> None:
        super().__init__(name=name)
        assert_like_rnncell("cell", cell)
        self._is_multi = isinstance(attention_mechanism, (list, tuple))
        self._attention_mechanisms = as_list(attention_mechanism)
        for mechanism in self._attention_mechanisms:
            if not isinstance(mechanism, AttentionMechanism):
                raise TypeError(f"attention_mechanism must be an AttentionMechanism, not a {type(mechanism).__name__}.")
        if cell_input_fn is not None and not callable(cell_input_fn):
            raise TypeError(f"cell_input_fn must be callable, but is {cell_input_fn!r}.")
        self._cell = cell
        self._cell_input_fn = cell_input_fn or (lambda inputs, attention: tf.concat([inputs, attention], -1))
        self._attention_fn = attention_fn or compute_attention
        self._output_attention = output_attention
        self._alignment_history = alignment_history
        self._initial_cell_state = initial_cell_state
        self._attention_layers = self._layers_for(attention_layer_size, attention_layer)
        self._attention_layer_size = sum(map(self._depth_from, self._attention_mechanisms, self._attention_layers))

    def _layers_for(self, sizes: Any, given: Any) -> list[Any]:
        count = len(self._attention_mechanisms)
        if sizes is None:
            layers = [None] * count if given is None else as_list(given)
        elif given is None:
            dtype = self._attention_mechanisms[0].dtype
            layers = [projection(size, "attention_layer", dtype) for size in as_list(sizes)]
        else:
            raise ValueError("Only one of attention_layer_size and attention_layer may be given.")
        if len(layers) != count:
            raise ValueError(f"There are {count} attention mechanisms, but {len(layers)} attention layers or sizes.")
        return layers

    def _depth_from(self, mechanism: Any, layer: Any) -> int:
        depth: int = mechanism.values.shape[-1].value
        if layer is not None:
            depth = layer.compute_output_shape([None, self._cell.output_size + depth])[-1].value
        return depth

    def _item_or_tuple(self, items: Iterable[Any]) -> Any:
        return tuple(items) if self._is_multi else next(iter(items))

    def _batch_size_checks(self, batch_size: Any) -> list[Any]:
        message = (
            f"The batch of AttentionWrapper {self.name} differs from its memory's. For beam search, pass the memory, "
            "its lengths and the state through tile_batch, and give zero_state batch_size * beam_width."
        )
        return [tf.assert_equal(batch_size, each.batch_size, message=message) for each in self._attention_mechanisms]

    @property
    def output_size(self) -> Any:
        """The attention's depth with `output_attention`, and otherwise the cell's."""
        return self._attention_layer_size if self._output_attention else self._cell.output_size

    @property
    def state_size(self) -> Any:
        """An AttentionWrapperState of sizes."""
        mechanisms = self._attention_mechanisms
        return AttentionWrapperState(
            cell_state=self._cell.state_size,
            attention=self._attention_layer_size,
            time=tf.TensorShape([]),
            alignments=self._item_or_tuple(each.alignments_size for each in mechanisms),
            alignment_history=self._item_or_tuple(
                each.alignments_size if self._alignment_history else () for each in mechanisms
            ),
            attention_state=self._item_or_tuple(each.state_size for each in mechanisms),
        )

    def _empty_history(self, alignments: Any) -> Any:
        if not self._alignment_history:
            return ()
        return tf.TensorArray(alignments.dtype, size=0, dynamic_size=True, element_shape=alignments.shape)

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        """Returns the first state, which holds `initial_cell_state` if that was given."""
        with tf.name_scope(f"{type(self).__name__}ZeroState"):
            cell_state = self._initial_cell_state
            if cell_state is None:
                cell_state = self._cell.zero_state(batch_size, dtype)
            with tf.control_dependencies(self._batch_size_checks(tf.cast(batch_size, tf.int32))):
                cell_state = nest.map_structure(tf.identity, cell_state)
            mechanisms = self._attention_mechanisms
            alignments = [each.initial_alignments(batch_size, dtype) for each in mechanisms]
            return AttentionWrapperState(
                cell_state=cell_state,
                attention=zero_state_tensors(self._attention_layer_size, batch_size, dtype),
                time=tf.zeros([], tf.int32),
                alignments=self._item_or_tuple(alignments),
                alignment_history=self._item_or_tuple(map(self._empty_history, alignments)),
                attention_state=self._item_or_tuple(each.initial_state(batch_size, dtype) for each in mechanisms),
            )

    def call(self, inputs: Any, state: Any) -> Any:
        """Steps the cell, and then attends with its output."""
        if not isinstance(state, AttentionWrapperState):
            raise TypeError(
                f"Expected state to be instance of AttentionWrapperState, but it is a {type(state).__name__}. "
                "Use cell.zero_state(batch_size, dtype).clone(cell_state=state)."
            )
        output, cell_state = self._cell(self._cell_input_fn(inputs, state.attention), state.cell_state)
        states = state.attention_state if self._is_multi else [state.attention_state]
        histories = state.alignment_history if self._is_multi else [state.alignment_history]
        attentions, alignments, states = zip(
            *(
                self._attention_fn(mechanism, output, before, layer)
                for mechanism, before, layer in zip(self._attention_mechanisms, states, self._attention_layers)
            )
        )
        if self._alignment_history:
            histories = [history.write(state.time, latest) for history, latest in zip(histories, alignments)]
        attention = tf.concat(attentions, 1)
        parts = map(self._item_or_tuple, (alignments, histories, states))
        next_state = AttentionWrapperState(cell_state, attention, state.time + 1, *parts)
        return (attention if self._output_attention else output), next_state
