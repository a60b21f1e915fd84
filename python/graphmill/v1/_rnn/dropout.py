"""DropoutWrapper."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.conversion import constant_value
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_array import TensorArray
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._rnn.cell import LSTMStateTuple
from graphmill.v1._rnn.names import CORE_CELLS, export_in
from graphmill.v1._rnn.wrappers import CellWrapper
from graphmill.v1._variables.scope import VariableScope

Visitor = Callable[[Any], Any]


def _spare_memory(state: Any) -> Any:
    if isinstance(state, LSTMStateTuple):
        return LSTMStateTuple(c=False, h=True)
    return not isinstance(state, TensorArray)


def _choose_parts(value: Any, visitor: Visitor) -> Iterator[tuple[Any, bool]]:
    """Yields, in order, the leaves that get dropout with True, and the whole parts that are spared with False."""
    verdict = visitor(value)
    if not nest.is_nested(value):
        if not isinstance(verdict, bool):
            raise TypeError(f"dropout_state_filter_visitor must give a bool for {value!r}, not {verdict!r}.")
        yield value, verdict
    elif verdict is False:
        yield value, False
    else:
        parts = nest._children(value)
        choices = [True] * len(parts) if verdict is True else nest.flatten(verdict)
        if len(choices) != len(parts):
            raise ValueError(f"dropout_state_filter_visitor must give a bool per item of {value!r}, not {verdict!r}.")
        for part, is_chosen in zip(parts, choices):
            yield from _choose_parts(part, visitor) if is_chosen else [(part, False)]


def _as_probability(name: str, keep_prob: TensorLike) -> Any:
    """Returns a float if the value is known now, and a tensor if not."""
    tensor = tf.convert_to_tensor(keep_prob)
    known = constant_value(tensor)
    if known is None:
        return tensor
    if not 0 <= known <= 1:
        raise ValueError(f"{name} must be between 0 and 1, but is {known}.")
    return float(known)


def _keeps_all(keep_prob: Any) -> bool:
    return isinstance(keep_prob, float) and keep_prob == 1


@export_in(*CORE_CELLS)
class DropoutWrapper(CellWrapper):
    """Applies dropout to a cell's inputs, outputs and state, but by default not to an LSTM's memory.

    With `variational_recurrent`, one mask serves all the steps and examples of a run (Gal and Ghahramani, 2016). That
    needs `dtype`, and `input_size` too if inputs are dropped. `dropout_state_filter_visitor` is asked about the state
    and then about its parts, and answers with a bool or with one for each item.
    """

    def __init__(
        self,
        cell: Any,
        input_keep_prob: TensorLike = 1.0,
        output_keep_prob: TensorLike = 1.0,
        state_keep_prob: TensorLike = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: DTypeLike | None = None,
        seed: int | None = None,
        dropout_state_filter_visitor: Visitor | None = None,
    ) -> None:
        super().__init__(cell)
        if dropout_state_filter_visitor is not None and not callable(dropout_state_filter_visitor):
            raise TypeError(f"dropout_state_filter_visitor must be a function, not {dropout_state_filter_visitor!r}.")
        self._dropout_state_filter = dropout_state_filter_visitor or _spare_memory
        with name_scope("DropoutWrapperInit"):
            self._input_keep_prob = _as_probability("input_keep_prob", input_keep_prob)
            self._output_keep_prob = _as_probability("output_keep_prob", output_keep_prob)
            self._state_keep_prob = _as_probability("state_keep_prob", state_keep_prob)
        self._seed = seed
        self._lasting_noise: dict[str, list[Tensor]] = {}
        if variational_recurrent:
            self._draw_lasting_noise(input_size, dtype)

    @property
    def wrapped_cell(self) -> Any:
        """The cell that was given."""
        return self._cell

    def __call__(self, inputs: Any, state: Any, scope: str | VariableScope | None = None) -> Any:
        """Returns one step's output and new state."""
        inputs = self._drop("input", inputs, self._input_keep_prob)
        output, new_state = self._cell(inputs, state, scope=scope)
        new_state = self._drop("state", new_state, self._state_keep_prob, self._dropout_state_filter)
        return self._drop("output", output, self._output_keep_prob), new_state

    def _seed_for(self, role: str, index: int) -> int | None:
        # This derivation gives TensorFlow's masks for a seed.
        if self._seed is None:
            return None
        digest = hashlib.md5(f"{self._seed}{role}_{index}".encode(), usedforsecurity=False).digest()
        return int.from_bytes(digest[:4], "big") % 2**31

    def _draw_lasting_noise(self, input_size: Any, dtype: DTypeLike | None) -> None:
        if dtype is None:
            raise ValueError("variational_recurrent needs dtype, the dtype of the masks.")
        sizes = {"state": self.state_size, "output": self.output_size}
        if not _keeps_all(self._input_keep_prob):
            if input_size is None:
                raise ValueError("variational_recurrent needs input_size, unless input_keep_prob is 1.")
            sizes["input"] = input_size
        for role, role_sizes in sizes.items():
            self._lasting_noise[role] = [
                tf.random_uniform([1, *as_shape(size).as_list()], dtype=dtype, seed=self._seed_for(role, index))
                for index, size in enumerate(nest.flatten(role_sizes))
            ]

    def _drop(self, role: str, values: Any, keep_prob: Any, visitor: Visitor = lambda _: True) -> Any:
        if _keeps_all(keep_prob):
            return values
        leaves: list[Any] = []
        for index, (part, is_chosen) in enumerate(_choose_parts(values, visitor)):
            if not is_chosen:
                leaves += nest.flatten(part)
            elif self._lasting_noise:
                leaves.append(part / keep_prob * tf.floor(keep_prob + self._lasting_noise[role][len(leaves)]))
            else:
                leaves.append(tf.nn.dropout(part, keep_prob, seed=self._seed_for(role, index)))
        return nest.pack_sequence_as(values, leaves)
