"""tf.GradientTape, while a graph is built."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes, nest
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.gradients import Tape, UnconnectedGradients, as_source, differentiate
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._ops.jacobians import batch_jacobian, jacobians

_NAME_SCOPE = "gradient_tape"


@export("GradientTape")
class GradientTape:
    """Differentiates through the ops that are built inside its `with` block from the tensors that it watches.

    It watches the trainable variables that those ops use, unless `watch_accessed_variables` is false. Unless it is
    `persistent`, it serves one call of `gradient`, `jacobian` or `batch_jacobian`.
    """

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent = persistent
        self._watch_accessed_variables = watch_accessed_variables
        self._graph = get_default_graph()
        self._tape = Tape([], [])
        self._recording_since: int | None = None
        self._is_spent = False

    def __enter__(self) -> GradientTape:
        if self._recording_since is not None:
            raise ValueError("Tape is already recording. To nest two blocks, use two tapes.")
        if self._is_spent or not self._tape.spans:
            self._graph, self._tape, self._is_spent = get_default_graph(), Tape([], []), False
        self._recording_since = self._graph.version
        return self

    def __exit__(self, *exception: object) -> None:
        self._pause()

    def watch(self, tensor: Any) -> None:
        """Follows a tensor or a variable, or a structure of them, through the ops that are built from now on."""
        if self._recording_since is None and not self._tape.spans:
            raise ValueError("Tape is not recording. Call watch inside its `with` block.")
        for leaf in nest.flatten(tensor):
            if not isinstance(leaf, TensorOperators):
                raise ValueError(f"A tape watches tensors and variables, but got {leaf!r}.")
            self._tape.watches.append((self._source(leaf), self._graph.version))

    def watched_variables(self) -> tuple[Any, ...]:
        """Returns the variables that it watches, in order of creation."""
        ops = {tensor.op for tensor, _ in self._snapshot().watches if tensor.op._variable is not None}
        return tuple(op._variable for op in sorted(ops, key=lambda op: op._id))

    @contextlib.contextmanager
    def stop_recording(self) -> Iterator[None]:
        """Leaves the ops of a `with` block off this tape. Other tapes still see them."""
        self._require_recording()
        self._pause()
        try:
            yield
        finally:
            self._recording_since = self._graph.version

    def reset(self) -> None:
        """Forgets all that it has recorded and watched, and goes on recording."""
        self._require_recording()
        self._tape, self._recording_since = Tape([], []), self._graph.version

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
    ) -> Any:
        """Returns the gradients of the sum of `target`, weighted by `output_gradients`, nested like `sources`."""
        unconnected = UnconnectedGradients(unconnected_gradients)
        ys, xs, tape = self._use(target, sources)
        seeds = [None] * len(ys) if output_gradients is None else nest.flatten(output_gradients)
        if len(seeds) != len(ys):
            raise ValueError(f"There are {len(ys)} targets but {len(seeds)} output_gradients.")
        seeds = [tf.ones_like(y) if seed is None and y.dtype.is_complex else seed for y, seed in zip(ys, seeds)]
        return nest.pack_sequence_as(sources, differentiate(ys, xs, seeds, _NAME_SCOPE, unconnected, tape=tape))

    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """Returns, for each source, the derivatives of all of `target`'s elements: shape `target + source`."""
        unconnected = UnconnectedGradients(unconnected_gradients)
        (y,), xs, tape = self._use(_one_tensor(target, "target"), sources)
        found = jacobians(
            y, nest.flatten(sources), lambda seed: differentiate(y, xs, seed, _NAME_SCOPE, unconnected, tape=tape)
        )
        return nest.pack_sequence_as(sources, found)

    def batch_jacobian(
        self,
        target: Any,
        source: Any,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Tensor | None:
        """Returns the Jacobian of each `target[i]` by `source[i]`, which must be all that it depends on."""
        unconnected = UnconnectedGradients(unconnected_gradients)
        (y,), xs, tape = self._use(_one_tensor(target, "target"), _one_tensor(source, "source"))
        return batch_jacobian(y, source, lambda seed: differentiate(y, xs, seed, _NAME_SCOPE, unconnected, tape=tape))

    def _require_recording(self) -> None:
        if self._recording_since is None:
            raise ValueError("Tape is not recording. Call this inside its `with` block.")

    def _pause(self) -> None:
        self._tape = self._tape._replace(spans=self._spans())
        self._recording_since = None

    def _spans(self) -> list[tuple[int, int]]:
        current = [] if self._recording_since is None else [(self._recording_since, self._graph.version)]
        return [*self._tape.spans, *current]

    def _source(self, value: Any) -> Tensor:
        tensor = as_source(value)
        self._graph._require_own(tensor)
        return tensor

    def _snapshot(self, sources: list[Tensor] | None = None) -> Tape:
        spans = self._spans()
        used = _core.variables_used(self._graph, spans) if self._watch_accessed_variables else []
        # TensorFlow's tapes pass over reference variables, so one counts only if its gradient is asked for.
        accessed = [
            op._outputs[0]
            for op in used
            if op._variable is not None
            and op._variable.trainable
            and (op._outputs[0].dtype is dtypes.resource or op._outputs[0] in set(sources or ()))
        ]
        return Tape(spans, [*self._tape.watches, *((tensor, 0) for tensor in accessed)])

    def _use(self, target: Any, sources: Any) -> tuple[list[Tensor], list[Tensor], Tape]:
        """Returns the targets, the sources and the recording for one differentiation."""
        if self._is_spent:
            raise RuntimeError("This tape has been used once. To use it again, make it with persistent=True.")
        if not self._spans():
            raise RuntimeError("This tape has recorded nothing. Build the target inside its `with` block.")
        xs = [self._source(source) for source in nest.flatten(sources)]
        ys = self._read_targets(target)
        if not self._persistent:
            self._pause()
            self._is_spent = True
        return ys, xs, self._snapshot(xs)

    def _read_targets(self, target: Any) -> list[Tensor]:
        """A variable can be a target, and then the read of it belongs on the tape."""
        first_node = self._graph.version
        with self._graph.as_default():
            ys = [convert_to_tensor(leaf) for leaf in nest.flatten(target)]
        for y in ys:
            self._graph._require_own(y)
        if self._recording_since is None and self._graph.version > first_node:
            self._tape.spans.append((first_node, self._graph.version))
        return ys


def _one_tensor(value: Any, role: str) -> Any:
    if not isinstance(value, TensorOperators):
        raise TypeError(f"The {role} must be one tensor or variable, but got {value!r}.")
    return value
