"""Grid LSTMs, which keep one memory along time and another along frequency."""

from __future__ import annotations

import collections
from collections.abc import Iterator, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._rnn.cell import known_depth
from graphmill.v1._rnn.frequency_cells import FrequencyLSTM
from graphmill.v1._rnn.names import CONTRIB_CELLS, export_in
from graphmill.v1._variables.store import Reuse


@export_in(*CONTRIB_CELLS)
class GridLSTMCell(FrequencyLSTM):
    """Two LSTMs, along time and along windows of frequencies, that see each other's outputs (Sainath and Li, 2016).

    The frequencies may fall into blocks with their own weights; `num_frequency_blocks` has each one's count of windows.
    """

    _STATE_PREFIXES: tuple[str, ...] = ("state",)

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        share_time_frequency_weights: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: int | None = None,
        frequency_skip: int | None = None,
        num_frequency_blocks: Sequence[int] | None = None,
        start_freqindex_list: Sequence[int] | None = None,
        end_freqindex_list: Sequence[int] | None = None,
        couple_input_forget_gates: bool = False,
        state_is_tuple: bool = True,
        reuse: Reuse = None,
    ) -> None:
        if not num_frequency_blocks:
            raise ValueError(f"{type(self).__name__} needs num_frequency_blocks, the number of windows in each block.")
        super().__init__(
            num_units,
            use_peepholes,
            cell_clip,
            initializer,
            num_unit_shards,
            forget_bias,
            feature_size,
            frequency_skip,
            reuse,
        )
        self._shares_weights = share_time_frequency_weights
        self._window_counts = list(num_frequency_blocks)
        self._starts, self._ends = start_freqindex_list, end_freqindex_list
        self._couples_gates = couple_input_forget_gates
        fields = [
            f"{prefix}_f{window:02}_b{block:02}_{part}"
            for prefix in self._STATE_PREFIXES
            for block, count in enumerate(self._window_counts)
            for window in range(count)
            for part in "cm"
        ]
        self._part_count = len(fields)
        make_type: Any = collections.namedtuple
        name = f"{'Bidirectional' * (len(self._STATE_PREFIXES) - 1)}GridLSTMStateTuple"
        self.state_tuple_type: Any = make_type(name, fields) if state_is_tuple else None

    @property
    def state_size(self) -> Any:
        """The sizes of the memory and output along time for every window, or their sum if the state is one matrix."""
        sizes = [self._num_units] * self._part_count
        return sum(sizes) if self.state_tuple_type is None else self.state_tuple_type(*sizes)

    @property
    def output_size(self) -> Any:
        """The size of both LSTMs' outputs for all windows."""
        return self._num_units * self._part_count

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        is_joined = self.state_tuple_type is None
        steps = list(self._sweeps(inputs, iter(self._state_parts(state, self._part_count) if is_joined else state)))
        outputs = tf.concat([output for _, *both in steps for output in both], 1)
        parts = [part for memory, output, _ in steps for part in (memory, output)]
        return outputs, tf.concat(parts, 1) if is_joined else self.state_tuple_type(*parts)

    def _sweeps(self, inputs: Any, state: Iterator[Any]) -> Iterator[tuple[Any, Any, Any]]:
        for block, windows in enumerate(self._blocks(inputs)):
            yield from self._sweep(block, windows, state)

    def _blocks(self, inputs: Any, offset: int = 0) -> list[list[Any]]:
        depth = known_depth(inputs.shape, type(self).__name__)
        starts, ends = (self._starts, self._ends or []) if self._starts else ([0], [depth])
        shifted = tf.pad(inputs, [[0, 0], [max(-offset, 0), max(offset, 0)]])[:, max(offset, 0) :] if offset else inputs
        blocks = [self._windows(shifted, start, end) for start, end in zip(starts, ends)]
        counts = [len(windows) for windows in blocks]
        if len(starts) != len(ends) or counts != self._window_counts:
            raise ValueError(
                f"num_frequency_blocks is {self._window_counts}, but the features from {starts} to {ends} hold "
                f"{counts} windows of {self._feature_size} in steps of {self._frequency_skip}."
            )
        return blocks

    def _sweep(self, block: int, windows: list[Any], state: Iterator[Any]) -> Iterator[tuple[Any, Any, Any]]:
        """Yields for each window the memory and output along time, and the output along frequency."""
        dtype = windows[0].dtype.base_dtype
        gates = "IJO" if self._couples_gates else "IJFO"
        # Whose weights serve each of the two LSTMs.
        owners = {"f": "freq", "t": "freq" if self._shares_weights else "time"}
        weights = {
            owner: self._gate_weights(f"W_{owner[0]}_{block}", f"B_{owner[0]}_{block}", len(gates), dtype)
            for owner in dict.fromkeys(owners.values())
        }
        peepholes = {
            (owner, gate, axis): self._peephole(f"W_{gate}_diag_{owner}{axis}_{block}", dtype)
            for owner in weights
            for gate in "FIO"
            for axis in owners
            if self._use_peepholes and gate in gates
        }

        def opened(axis: str, gate: str, bias: float = 0) -> Any:
            values = sums[owners[axis]][gate] + bias
            for other in owners if peepholes else ():
                values += peepholes[owners[axis], gate, other] * memories[other]
            return tf.sigmoid(values)

        def new_memory(axis: str) -> Any:
            admit = opened(axis, "I")
            retain = 1 - admit if self._couples_gates else opened(axis, "F", self._forget_bias)
            return self._clipped(retain * memories[axis] + admit * tf.tanh(sums[owners[axis]]["J"]))

        zeros = tf.zeros([tf.shape(windows[0])[0], self._num_units], dtype)
        memories, outputs = {"f": zeros}, {"f": zeros}
        for window in windows:
            memories["t"], outputs["t"] = next(state), next(state)
            joined = tf.concat([window, outputs["t"], outputs["f"]], 1)
            sums = {
                owner: dict(zip(gates, tf.split(tf.nn.xw_plus_b(joined, *pair), len(gates), axis=1)))
                for owner, pair in weights.items()
            }
            memories = {axis: new_memory(axis) for axis in owners}
            outputs = {axis: opened(axis, "O") * tf.tanh(memories[axis]) for axis in owners}
            yield memories["t"], outputs["t"], outputs["f"]


@export_in(*CONTRIB_CELLS)
class BidirectionalGridLSTMCell(GridLSTMCell):
    """A GridLSTMCell that also goes down the frequencies, over windows shifted by `backward_slice_offset`."""

    _STATE_PREFIXES = ("fwd_state", "bwd_state")

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        share_time_frequency_weights: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: int | None = None,
        frequency_skip: int | None = None,
        num_frequency_blocks: Sequence[int] | None = None,
        start_freqindex_list: Sequence[int] | None = None,
        end_freqindex_list: Sequence[int] | None = None,
        couple_input_forget_gates: bool = False,
        backward_slice_offset: int = 0,
        reuse: Reuse = None,
    ) -> None:
        options = {name: value for name, value in locals().items() if name not in ("self", "__class__")}
        self._backward_slice_offset = int(options.pop("backward_slice_offset"))
        super().__init__(**options)

    def _sweeps(self, inputs: Any, state: Iterator[Any]) -> Iterator[tuple[Any, Any, Any]]:
        with tf.variable_scope("fwd"):
            yield from super()._sweeps(inputs, state)
        with tf.variable_scope("bwd"):
            for block, windows in enumerate(self._blocks(inputs, self._backward_slice_offset)):
                yield from self._sweep(block, windows[::-1], state)
