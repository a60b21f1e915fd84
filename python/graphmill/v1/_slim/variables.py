"""slim's ways to make variables and to find them again."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._checkpoints.saveables import key_of
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._layers.decisions import known_truth, smart_cond
from graphmill.v1._slim.arg_scopes import add_arg_scope
from graphmill.v1._slim.names import framework_export
from graphmill.v1._variables.options import VariableAggregation, VariableSynchronization
from graphmill.v1._variables.scope import VariableScope

_export = framework_export("variables")

for _function in (
    tf.train.assert_global_step,
    tf.train.create_global_step,
    tf.train.get_global_step,
    tf.train.get_or_create_global_step,
):
    _export(_function)
export_value(smart_cond, "contrib.framework.smart_cond")
export_value(known_truth, "contrib.framework.smart_constant_value")
for _name in ("argsort", "is_tensor", "sort"):
    export_value(getattr(tf, _name), f"contrib.framework.{_name}")


@export("contrib.framework.get_name_scope")
def get_name_scope() -> Any:
    """Returns the prefix that new operations get, without a final slash."""
    return tf.get_default_graph().get_name_scope()


@_export
@add_arg_scope
def variable(
    name: str,
    shape: Any = None,
    dtype: DTypeLike | None = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Iterable[str] | None = None,
    caching_device: object = None,
    device: Any = None,
    partitioner: object = None,
    custom_getter: Any = None,
    use_resource: bool | None = None,
    synchronization: VariableSynchronization = VariableSynchronization.AUTO,
    aggregation: VariableAggregation = VariableAggregation.NONE,
) -> Any:
    """Like `tf.get_variable`, on a `device`."""
    request = dict(locals())
    del request["device"]
    request["collections"] = None if collections is None else list(dict.fromkeys(collections))
    with tf.device(device) if device else contextlib.nullcontext():
        return tf.get_variable(**request)


@_export
@add_arg_scope
def model_variable(
    name: str,
    shape: Any = None,
    dtype: DTypeLike = tf.float32,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Iterable[str] | None = None,
    caching_device: object = None,
    device: Any = None,
    partitioner: object = None,
    custom_getter: Any = None,
    use_resource: bool | None = None,
    synchronization: VariableSynchronization = VariableSynchronization.AUTO,
    aggregation: VariableAggregation = VariableAggregation.NONE,
) -> Any:
    """Like `variable`, for one that also joins MODEL_VARIABLES."""
    collections = [*(collections or ()), GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES]
    return variable(**locals())


def model_variable_getter(renamed: Mapping[str, str]) -> Callable[..., Any]:
    """Returns a custom getter that makes model variables, and changes the last part of some names to slim's."""

    def get(getter: Callable[..., Any], name: str, *args: Any, **request: Any) -> Any:
        scope, slash, last = name.rpartition("/")
        keys = [*(request.get("collections") or ()), GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES]
        request["collections"] = list(dict.fromkeys(keys))
        return getter(scope + slash + renamed.get(last, last), *args, **request)

    return get


@_export
def local_variable(
    initial_value: Any, validate_shape: bool = True, name: str | None = None, use_resource: bool | None = None
) -> Any:
    """Makes a variable in LOCAL_VARIABLES that is not trained."""
    return tf.Variable(trainable=False, collections=[GraphKeys.LOCAL_VARIABLES], **locals())


@_export
def global_variable(
    initial_value: Any, validate_shape: bool = True, name: str | None = None, use_resource: bool | None = None
) -> Any:
    """Makes a variable in GLOBAL_VARIABLES that is not trained."""
    return tf.Variable(trainable=False, **locals())


@_export
def add_model_variable(var: Any) -> None:
    """Adds a variable to MODEL_VARIABLES, unless it is there."""
    if var not in tf.get_collection(GraphKeys.MODEL_VARIABLES):
        tf.add_to_collection(GraphKeys.MODEL_VARIABLES, var)


@_export
def get_variables(
    scope: str | VariableScope | None = None, suffix: str | None = None, collection: str = GraphKeys.GLOBAL_VARIABLES
) -> Any:
    """Returns the variables whose names start with `scope` and end with `suffix`. Both are regular expressions."""
    pattern = scope.name if isinstance(scope, VariableScope) else scope
    if suffix is not None:
        pattern = f"{pattern or ''}.*{suffix}{'' if ':' in suffix else ':'}"
    return tf.get_collection(collection, pattern)


@_export
def get_model_variables(scope: str | VariableScope | None = None, suffix: str | None = None) -> Any:
    """Like `get_variables`, among MODEL_VARIABLES."""
    return get_variables(scope, suffix, GraphKeys.MODEL_VARIABLES)


@_export
def get_local_variables(scope: str | VariableScope | None = None, suffix: str | None = None) -> Any:
    """Like `get_variables`, among LOCAL_VARIABLES."""
    return get_variables(scope, suffix, GraphKeys.LOCAL_VARIABLES)


@_export
def get_trainable_variables(scope: str | VariableScope | None = None, suffix: str | None = None) -> Any:
    """Like `get_variables`, among TRAINABLE_VARIABLES."""
    return get_variables(scope, suffix, GraphKeys.TRAINABLE_VARIABLES)


@_export
def get_variables_by_suffix(suffix: str, scope: str | VariableScope | None = None) -> Any:
    """Returns the variables whose names end with `suffix`."""
    return get_variables(scope, suffix)


@_export
def get_variables_by_name(given_name: str, scope: str | VariableScope | None = None) -> Any:
    """Returns the variables whose own name is `given_name`, within `scope` or outside all scopes."""
    return get_variables(scope, f"/{given_name}:|^{given_name}:")


@_export
def get_unique_variable(var_op_name: str) -> Any:
    """Returns the variable with exactly this name, without its ":0"."""
    for found in tf.global_variables():
        if found.op.name == var_op_name:
            return found
    raise ValueError(f"There is no variable named {var_op_name}.")


@_export
def get_variable_full_name(var: Any) -> Any:
    """Returns the name under which a checkpoint holds the variable."""
    return key_of(var)


def _within_any(scopes: Sequence[str], argument: str) -> list[Any]:
    if not isinstance(scopes, (list, tuple)):
        raise TypeError(f"{argument} must be a list or tuple of scopes, not {scopes!r}.")
    return [found for scope in scopes for found in get_variables(scope)]


@_export
def get_variables_to_restore(include: Sequence[str] | None = None, exclude: Sequence[str] | None = None) -> list[Any]:
    """Returns the variables in the scopes of `include`, or all of them, less those in the scopes of `exclude`."""
    included = get_variables() if include is None else _within_any(include, "include")
    excluded = set() if exclude is None else set(_within_any(exclude, "exclude"))
    return [found for found in included if found not in excluded]


@_export
def filter_variables(
    var_list: Iterable[Any],
    include_patterns: Sequence[str] | None = None,
    exclude_patterns: Sequence[str] | None = None,
    reg_search: bool = True,
) -> list[Any]:
    """Keeps the variables whose names match an included pattern and no excluded one: anywhere, or else at the start."""
    find = re.search if reg_search else re.match

    def matches(name: str, patterns: Sequence[str]) -> bool:
        return any(find(pattern, name) for pattern in patterns)

    included = [found for found in var_list if include_patterns is None or matches(found.name, include_patterns)]
    return [found for found in included if not matches(found.name, exclude_patterns or ())]


@_export
def assign_from_values(var_names_to_values: Mapping[str, Any]) -> tuple[Any, dict[Any, Any]]:
    """Returns an op that sets the named variables, and the feeds that it needs."""
    assignments, feeds = [], {}
    for name, value in var_names_to_values.items():
        target = get_unique_variable(name.partition(":")[0])
        placeholder = tf.placeholder(target.dtype.base_dtype, name=f"placeholder/{target.op.name}")
        assignments.append(target.assign(tf.reshape(placeholder, target.shape)))
        feeds[placeholder] = value
    return tf.group(*assignments), feeds


@_export
def assign_from_values_fn(var_names_to_values: Mapping[str, Any]) -> Callable[[Any], Any]:
    """Returns a function that sets the named variables in a session."""
    assign, feeds = assign_from_values(var_names_to_values)
    return lambda session: session.run(assign, feeds)


@export("contrib.slim.model_analyzer.analyze_vars")
def analyze_vars(variables: Iterable[Any], print_info: bool = False) -> tuple[int, int]:
    """Returns the number of elements and of bytes in the variables, and prints a table of them if asked."""
    lines = ["-" * 9, "Variables: name (type shape) [size]", "-" * 9]
    total_size = total_bytes = 0
    for found in variables:
        size = found.shape.num_elements() or 0
        byte_count = size * found.dtype.size
        total_size, total_bytes = total_size + size, total_bytes + byte_count
        lines.append(
            f"{found.name} ({found.dtype.name} {'x'.join(map(str, found.shape))}) [{size}, bytes: {byte_count}]"
        )
    if print_info:
        print(*lines, f"Total size of variables: {total_size}", f"Total bytes of variables: {total_bytes}", sep="\n")
    return total_size, total_bytes
