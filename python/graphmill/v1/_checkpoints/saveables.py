"""What a Saver saves: variables, and objects that say for themselves how they are saved and restored."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from graphmill import _core
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._variables.partitioned_variable import PartitionedVariable
from graphmill.v1._variables.variable import Variable

_VARIABLE_OPS = ("Variable", "VariableV2", "VarHandleOp")


class SaveSpec:
    """One tensor of a checkpoint. `tensor` may be a function that builds it, if `dtype` is given."""

    def __init__(
        self, tensor: Any, slice_spec: str, name: str, dtype: DType | None = None, device: str | None = None
    ) -> None:
        if callable(tensor) and dtype is None:
            raise AssertionError(f"The tensor of {name!r} is a function, so its SaveSpec needs a dtype.")
        self._tensor = tensor
        self.slice_spec = slice_spec
        self.name = name
        self.dtype: DType = tensor.dtype if dtype is None else dtype
        self.device = getattr(tensor, "device", "") if device is None else device

    @property
    def tensor(self) -> Any:
        """The value to save."""
        return self._tensor() if callable(self._tensor) else self._tensor


class SaveableObject:
    """Something that is saved as the tensors of `specs`. A subclass defines `restore`."""

    def __init__(self, op: Any, specs: Sequence[SaveSpec], name: str) -> None:
        self.op = op
        self.specs = specs
        self.name = name

    @property
    def device(self) -> str:
        """The device of its first tensor."""
        return self.specs[0].device

    @property
    def optional_restore(self) -> bool:
        """Whether an object-based checkpoint may lack it."""
        return False

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Any:
        """Returns an op that takes on a value for each spec. There are `restored_shapes` if the Saver reshapes."""
        raise ValueError(f"{type(self).__name__} must define restore.")


class Resource:
    """Something besides a variable whose state a tf.train.Checkpoint keeps, such as a table."""

    _checkpoint_attribute: ClassVar[str]

    def _saveable_under(self, key: str) -> SaveableObject:
        raise NotImplementedError


def source_of(variable: Any) -> Tensor | None:
    """Returns the reference or handle of a variable or of its tensor, and None for anything else."""
    if isinstance(variable, Variable):
        return variable._source
    if isinstance(variable, Tensor) and variable.op.type == "ReadVariableOp":
        variable = variable.op.inputs[0]
    return variable if isinstance(variable, Tensor) and variable.op.type in _VARIABLE_OPS else None


class VariableSaveable(SaveableObject):
    """A variable of either kind, or one part of a partitioned variable."""

    def __init__(self, var: Any, slice_spec: str, name: str) -> None:
        source = source_of(var)
        if source is None:
            raise TypeError(
                f"Variable to save is not a Variable: {var!r}. A Saver takes only what it can restore, so assign a "
                "tensor to a variable to save it."
            )
        value = var._as_graph_element() if isinstance(var, Variable) else var
        if value.dtype == dtypes.resource:
            raise TypeError(f"{var!r} is only the handle of a variable. Pass the variable itself.")
        super().__init__(source, [SaveSpec(value, slice_spec, name)], name)

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Any:
        """Returns the assignment."""
        return _core.assign_restored(self.op.graph, self.op, restored_tensors[0], restored_shapes is not None)


def key_of(item: Any) -> str:
    """Returns the key under which a checkpoint holds a variable, or the whole that it is a part of, by default."""
    if isinstance(item, (SaveableObject, PartitionedVariable)):
        return item.name
    if isinstance(item, Variable) and item._save_slice_info is not None:
        return item._save_slice_info.full_name
    return str(VariableSaveable(item, "", "").op.op.name)


def op_list_to_dict(op_list: Any, convert_variable_to_tensor: bool = True) -> dict[str, Any]:
    """Returns variables by their keys. The parts of a partitioned variable come as one list."""
    if not isinstance(op_list, (list, tuple, set)):
        raise TypeError(f"Variables to save should be passed in a dict or a list: {op_list!r}")
    by_key: dict[str, Any] = {}
    for item in _flattened(op_list):
        key = key_of(item)
        is_part = isinstance(item, Variable) and item._save_slice_info is not None
        if is_part and isinstance(by_key.setdefault(key, []), list):
            by_key[key].append(item)
        elif key in by_key and not isinstance(item, SaveableObject):
            raise ValueError(f"At least two variables have the same name: {key}")
        else:
            by_key[key] = source_of(item) if convert_variable_to_tensor and hasattr(item, "_ref") else item
    return by_key


def _flattened(items: Any) -> Iterator[Any]:
    for item in items:
        if isinstance(item, (list, tuple)):
            yield from _flattened(item)
        else:
            yield _own_saveable(item)


def _own_saveable(item: Any) -> Any:
    """A table that can change stands for its SaveableObject."""
    return getattr(item, "saveable", item)


def _saveables_under(key: str, item: Any) -> list[SaveableObject]:
    if not isinstance(key, str):
        raise TypeError(f"The keys of var_list must be names in the checkpoint, but one is {key!r}.")
    if isinstance(item, SaveableObject):
        return [item]
    if not isinstance(item, (list, tuple, PartitionedVariable)):
        return [VariableSaveable(item, "", key)]
    infos: list[Any] = [getattr(part, "_save_slice_info", None) for part in item]
    if None in infos or len({info.full_name for info in infos}) > 1:
        raise ValueError(f"A list under one key, {key!r}, must hold the parts of one partitioned variable: {item!r}")
    return [VariableSaveable(part, info.spec, key) for part, info in zip(item, infos)]


def saveables_of(var_list: Any) -> list[SaveableObject]:
    """Returns what a Saver's `var_list` holds, in the order of its keys."""
    by_key = var_list if isinstance(var_list, Mapping) else op_list_to_dict(var_list, False)
    saveables = [
        saveable for key in sorted(by_key, key=str) for saveable in _saveables_under(key, _own_saveable(by_key[key]))
    ]
    first_keys: dict[int, SaveableObject] = {}
    for saveable in saveables:
        first = first_keys.setdefault(id(saveable.op), saveable)
        if first is not saveable and saveable.op is not None:
            raise ValueError(f"The same saveable will be restored with two names: {saveable.name} and {first.name}")
    return saveables
