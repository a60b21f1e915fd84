"""Variables, iterators and tables that a run uses before they are initialised."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework.errors import OpError
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.operation import Operation
from graphmill.v1._mistakes.names import name_of, name_where
from graphmill.v1._mistakes.wording import fix, listed, made_at

_MOST_PLACES = 5
_MOST_NAMES = 100
_MOST_NAMES_IN_CODE = 8


def add_advice(error: OpError, session: Any) -> None:
    """Rewrites a FailedPreconditionError, if an initializer is the cure."""
    op = error.op
    if op is None:
        return
    sess = name_of(session, "sess")
    if error.message.startswith("Attempting to use uninitialized value"):
        error._message = _explain_variables(op, session, sess)
    elif "iterator has not been initialized" in error.message and op.type == "IteratorGetNext":
        iterator = name_where(lambda candidate: _is_iterator_of(candidate, op), "iterator")
        error._message += fix("run this before each pass over the data", f"{sess}.run({iterator}.initializer)")
    elif "Table not initialized" in error.message:
        error._message += fix("run this once all tables exist", f"{sess}.run(tf.tables_initializer())")


def _is_iterator_of(candidate: Any, get_next: Operation) -> bool:
    from graphmill.v1._data.iterator import Iterator

    is_iterator = issubclass(type(candidate), Iterator)
    return is_iterator and candidate._iterator_resource is get_next.inputs[0] and candidate._initializer is not None


def _explain_variables(culprit: Operation, session: Any, sess: str) -> str:
    others = [op for op in session._engine.uninitialized_variables(session.graph) if op is not culprit]
    missing = sorted([culprit, *others], key=lambda op: op._id)
    count = "It has" if not others else f"{len(missing)} variables have"
    return (
        f"Attempting to use uninitialized value {culprit.name}. {count} no value in this session:"
        f"{_by_place(missing)}{_advice(missing, session.graph, sess)}"
    )


def _by_place(missing: list[Operation]) -> str:
    groups: dict[str, list[str]] = {}
    for op in missing:
        groups.setdefault(made_at(op.outputs[0], "    from "), []).append(op.name)
    places = list(groups)
    lines = "".join(f"\n  {listed(groups[place], _MOST_NAMES)}{place}" for place in places[:_MOST_PLACES])
    rest = [name for place in places[_MOST_PLACES:] for name in groups[place]]
    return lines + (f"\n  and from other lines: {listed(rest, _MOST_NAMES)}" if rest else "")


def _advice(missing: list[Operation], graph: Any, sess: str) -> str:
    lacking = set(missing)
    global_ops = {variable.op for variable in graph.get_collection(GraphKeys.GLOBAL_VARIABLES)}
    local_ops = {variable.op for variable in graph.get_collection(GraphKeys.LOCAL_VARIABLES)}
    if any(op._variable is None for op in missing):
        return "\nA GraphDef holds variables without their values." + fix(
            "load the graph with its checkpoint", f"tf.train.import_meta_graph(path + '.meta').restore({sess}, path)"
        )
    if lacking == local_ops:
        return "\nThey are local variables, as of tf.metrics or num_epochs, which no Saver restores." + fix(
            "they have an initializer of their own", f"{sess}.run(tf.local_variables_initializer())"
        )
    if lacking == global_ops | local_ops:
        both = "[tf.global_variables_initializer(), tf.local_variables_initializer()]"
        return "\nEach session starts with no values, whatever another has computed." + fix(
            "once all variables exist, restore a checkpoint or initialise them (tf.variables_initializer takes a list)",
            f"{sess}.run({both if local_ops else 'tf.global_variables_initializer()'})",
        )
    filled = (global_ops | local_ops) - lacking
    cause = ""
    if filled and max(op._id for op in filled) < missing[0]._id:
        cause = "\nAn initializer or a Saver covers only the variables that existed when it was made."
    spare = "initialise just these, which spares whatever was restored or trained"
    names = [name_of(op._variable, "") for op in missing[: _MOST_NAMES_IN_CODE + 1]]
    if all(names) and len(set(names)) == len(names) <= _MOST_NAMES_IN_CODE:
        return cause + fix(spare, f"{sess}.run(tf.variables_initializer([{', '.join(names)}]))")
    if not lacking <= global_ops | local_ops:
        return cause + fix(spare, f"{sess}.run({[op._variable.initializer.name for op in missing[:_MOST_NAMES]]})")
    variables = "tf.global_variables() + tf.local_variables()" if lacking & local_ops else "tf.global_variables()"
    return cause + fix(
        spare,
        f"empty = set({sess}.run(tf.report_uninitialized_variables()))",
        f"{sess}.run(tf.variables_initializer([v for v in {variables} if v.op.name.encode() in empty]))",
    )
