"""The methods of tf.Variable that add an op which changes it."""

from __future__ import annotations

import abc
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.discarded import UPDATE, needs_its_result
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike


class UpdateMethods:
    """Assigns and scatters, which each kind of variable builds with its own `_update`."""

    @abc.abstractmethod
    def _update(self, reference_op: str, *inputs: TensorLike, name: str | None, **attrs: Any) -> Any:
        """Adds an op that changes the variable, given the type of its reference form, and returns the new value."""

    def _update_whole(
        self, reference_op: str, value: TensorLike, use_locking: bool | None, name: str | None, read_value: bool
    ) -> Any:
        updated = self._update(reference_op, value, name=name, use_locking=use_locking)
        return updated if read_value else updated.op

    @entry_point
    @needs_its_result(UPDATE)
    def assign(
        self, value: TensorLike, use_locking: bool | None = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """Returns the variable after it is set to `value`, or without `read_value` only the operation."""
        return self._update_whole("Assign", value, use_locking, name, read_value)

    @entry_point
    @needs_its_result(UPDATE)
    def assign_add(
        self, delta: TensorLike, use_locking: bool | None = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """Returns the variable after `delta` is added, or without `read_value` only the operation."""
        return self._update_whole("AssignAdd", delta, use_locking, name, read_value)

    @entry_point
    @needs_its_result(UPDATE)
    def assign_sub(
        self, delta: TensorLike, use_locking: bool | None = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """Returns the variable after `delta` is subtracted, or without `read_value` only the operation."""
        return self._update_whole("AssignSub", delta, use_locking, name, read_value)

    def _update_rows(self, reference_op: str, rows: IndexedSlices, use_locking: bool, name: str | None) -> Any:
        if not isinstance(rows, IndexedSlices):
            raise ValueError(f"sparse_delta must be a tf.IndexedSlices, not {rows!r}.")
        return self._update(reference_op, rows.indices, rows.values, name=name, use_locking=use_locking)

    def scatter_update(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        """Returns the variable after the rows that `sparse_delta` names are replaced."""
        return self._update_rows("ScatterUpdate", sparse_delta, use_locking, name)

    def scatter_add(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        """Returns the variable after the rows that `sparse_delta` names are added to."""
        return self._update_rows("ScatterAdd", sparse_delta, use_locking, name)

    def scatter_sub(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        """Returns the variable after the rows that `sparse_delta` names are subtracted from."""
        return self._update_rows("ScatterSub", sparse_delta, use_locking, name)

    def scatter_mul(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        """Returns the variable after the rows that `sparse_delta` names are multiplied."""
        return self._update_rows("ScatterMul", sparse_delta, use_locking, name)

    def scatter_div(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        """Returns the variable after the rows that `sparse_delta` names are divided."""
        return self._update_rows("ScatterDiv", sparse_delta, use_locking, name)

    def scatter_min(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        """Returns the variable after the rows that `sparse_delta` names are lowered to at most its values."""
        return self._update_rows("ScatterMin", sparse_delta, use_locking, name)

    def scatter_max(self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None) -> Any:
        """Returns the variable after the rows that `sparse_delta` names are raised to at least its values."""
        return self._update_rows("ScatterMax", sparse_delta, use_locking, name)

    def scatter_nd_update(self, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Any:
        """Returns the variable after `updates` replace the parts at the coordinates in `indices`."""
        return self._update("ScatterNdUpdate", indices, updates, name=name, use_locking=True)

    def scatter_nd_add(self, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Any:
        """Returns the variable after `updates` are added to the parts at the coordinates in `indices`."""
        return self._update("ScatterNdAdd", indices, updates, name=name, use_locking=True)

    def scatter_nd_sub(self, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Any:
        """Returns the variable after `updates` are subtracted from the parts at the coordinates in `indices`."""
        return self._update("ScatterNdSub", indices, updates, name=name, use_locking=True)

    def batch_scatter_update(
        self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        """Returns the variable after `tf.batch_scatter_update` with the indices and values of `sparse_delta`."""
        return tf.batch_scatter_update(self, sparse_delta.indices, sparse_delta.values, use_locking, name)

    def count_up_to(self, limit: int) -> Any:
        """Returns the value and then adds 1 to it. A run that would pass `limit` raises OutOfRangeError."""
        return tf.count_up_to(self, limit)
