"""Makes variables' initializers read a checkpoint."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._checkpoints.reader import CheckpointReader, load_checkpoint
from graphmill.v1._checkpoints.saveables import key_of
from graphmill.v1._checkpoints.state import PathLike
from graphmill.v1._checkpoints.vocabularies import VocabInfo, remapped
from graphmill.v1._framework.conversion import constant
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.scopes import init_scope, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._variables.initial_values import InitialValues
from graphmill.v1._variables.store import VariableStore
from graphmill.v1._variables.variable import Variable


def _grouped_by_key(variables: Any) -> dict[str, list[Variable]]:
    groups: dict[str, list[Variable]] = {}
    for variable in dict.fromkeys(part for item in variables for part in _parts_of(item)):
        groups.setdefault(key_of(variable), []).append(variable)
    return groups


def _parts_of(item: Any) -> list[Variable]:
    return [item] if isinstance(item, Variable) else list(item)


def _whole_shape(variable: Variable) -> Any:
    info = variable._save_slice_info
    return variable.shape if info is None else tf.TensorShape(info.full_shape)


def _stored_shape(reader: CheckpointReader, key: str, variable: Variable) -> list[int]:
    try:
        reader._core.require_key(key)
    except tf.errors.NotFoundError as error:
        raise ValueError(f"Tensor {key} is not found for variable '{variable.op.name}'. {error.message}") from None
    return reader._tensors[key][1]


def _require_stored(reader: CheckpointReader, key: str, variable: Variable) -> None:
    shape, stored = _whole_shape(variable), _stored_shape(reader, key, variable)
    if not shape.is_compatible_with(stored):
        raise ValueError(
            f"Shape of variable {variable.name} ({shape}) doesn't match with shape of tensor {key} ({stored}) in the "
            f"checkpoint {reader._core.prefix!r}. Leave it out, so that it keeps its own initializer."
        )


def _start_from(variable: Variable, value: Tensor) -> None:
    value.set_shape(variable.shape)
    variable._initial_value = value
    InitialValues.of(variable.graph).record(variable._source.op, value)
    variable._initializer = _core.assign_restored(variable.graph, variable._source, value, False)


def _stored_value(reader: CheckpointReader, key: str, variable: Variable, slice_spec: str) -> Tensor:
    name = "checkpoint_initializer"
    spec = (key, slice_spec, variable.dtype.base_dtype.as_datatype_enum, None)
    with name_scope(name):
        prefix = constant(reader._core.prefix, name="prefix")
    value: Tensor = _core.read_tensors(variable.graph, prefix, [spec], name)[0]
    return value


def _initialise(reader: CheckpointReader, pairs: list[tuple[str, Variable]]) -> None:
    for key, variable in pairs:
        _require_stored(reader, key, variable)
    for key, variable in pairs:
        info = variable._save_slice_info
        with variable.graph.as_default(), init_scope():
            _start_from(variable, _stored_value(reader, key, variable, "" if info is None else info.spec))


def _initialise_by_words(reader: CheckpointReader, key: str, parts: list[Variable], vocabularies: VocabInfo) -> None:
    first = parts[0]
    stored_shape, shape = _stored_shape(reader, key, first), _whole_shape(first).as_list()
    with first.graph.as_default(), init_scope():
        whole = remapped(_stored_value(reader, key, first, ""), stored_shape, shape, vocabularies)
        for part in parts:
            info = part._save_slice_info
            _start_from(part, whole if info is None else tf.slice(whole, info.var_offset, info.var_shape))


def _pairs_for(stored_name: str, target: Any) -> Iterator[tuple[str, Variable]]:
    if not isinstance(target, str):
        yield from ((stored_name, part) for part in _parts_of(target))
        return
    known = _grouped_by_key(VariableStore.current()._variables.values())
    if target in known:
        yield from ((stored_name, part) for part in known[target])
        return
    if not stored_name.endswith("/"):
        raise ValueError(
            f"{target!r} is not the name of a variable from tf.get_variable, and {stored_name!r} is not a scope. Pass "
            "the variable itself, or map one scope to another, as in {'old_scope/': 'new_scope/'}."
        )
    scope = target[: target.rfind("/") + 1].lstrip("/")
    for name, parts in sorted(known.items()):
        if name.startswith(scope):
            yield from ((stored_name.lstrip("/") + name.removeprefix(scope), part) for part in parts)


@entry_point
def init_from_checkpoint(ckpt_dir_or_file: PathLike, assignment_map: Mapping[str, Any]) -> None:
    """Replaces variables' initializers with ones that read a checkpoint, or a folder's latest.

    The map leads from a key to a variable, its parts or its name; or from a scope such as "old/" ("/" for the root) to
    a scope, all of whose variables from `get_variable` are then meant.
    """
    pairs = [pair for name in sorted(assignment_map) for pair in _pairs_for(name, assignment_map[name])]
    _initialise(load_checkpoint(ckpt_dir_or_file), pairs)


def _chosen(patterns: Any) -> list[Any]:
    graph = get_default_graph()
    if patterns is None or isinstance(patterns, str):
        return graph.get_collection(GraphKeys.TRAINABLE_VARIABLES, patterns) if patterns is not None else []
    if all(isinstance(pattern, str) for pattern in patterns):
        return [found for pattern in patterns for found in graph.get_collection(GraphKeys.GLOBAL_VARIABLES, pattern)]
    if any(isinstance(pattern, str) for pattern in patterns):
        raise ValueError(f"vars_to_warm_start must hold only patterns or only variables: {patterns!r}")
    return list(patterns)


@entry_point
def warm_start(
    ckpt_to_initialize_from: PathLike,
    vars_to_warm_start: Any = ".*",
    var_name_to_vocab_info: Mapping[str, VocabInfo] | None = None,
    var_name_to_prev_var_name: Mapping[str, str] | None = None,
) -> None:
    """Replaces variables' initializers with ones that read a checkpoint, or a folder's latest.

    One pattern chooses among the trainable variables, a list of patterns among the global ones, and a list of variables
    just those. The rows of those in `var_name_to_vocab_info` follow their words, and None chooses only these.
    `var_name_to_prev_var_name` gives the keys of those that had other names.
    """
    vocabularies, old_names = var_name_to_vocab_info or {}, var_name_to_prev_var_name or {}
    candidates = tf.trainable_variables() if vars_to_warm_start is None else []
    groups = _grouped_by_key(
        _chosen(vars_to_warm_start) + [item for item in candidates if key_of(item) in vocabularies]
    )
    if unused := sorted({*old_names, *vocabularies} - set(groups)):
        raise ValueError(f"warm_start was told about {unused}, which are not among its variables: {sorted(groups)}.")
    reader = load_checkpoint(ckpt_to_initialize_from)
    plain = {name: parts for name, parts in groups.items() if name not in vocabularies}
    _initialise(reader, [(old_names.get(name, name), part) for name, parts in plain.items() for part in parts])
    for name, info in vocabularies.items():
        _initialise_by_words(reader, old_names.get(name, name), groups[name], info)
