"""Variables that ops reach through a handle, with a separate op for every read."""

from __future__ import annotations

from typing import Any, NoReturn

from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.graph import graph_of
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.refusals import refuse_bool
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import ShapeLike, TensorLike
from graphmill.v1._variables.placement import beside_variable
from graphmill.v1._variables.variable import Variable


class ResourceVariable(Variable):
    """The kind of variable that `use_resource=True` asks for."""

    _last_write: Operation | None = None

    def _declare(self, scope: str, shape: ShapeLike | None, validate_shape: bool) -> None:
        del validate_shape  # Its static shape may be partial in any case.
        start = self._initial_value
        dtype = start.dtype.base_dtype
        declared = start.shape if shape is None else as_shape(shape)
        self._source = apply_tensor_op("VarHandleOp", name=scope, shared_name=scope[:-1], dtype=dtype, shape=declared)
        with beside_variable(self._source.op):
            apply_op("VarIsInitializedOp", self._source, name="IsInitialized/VarIsInitializedOp")
            self._initializer = apply_op("AssignVariableOp", self._source, self._safe_initial_value(), name="Assign")
            self._fetched = apply_tensor_op("ReadVariableOp", self._source, name="Read/ReadVariableOp", dtype=dtype)

    def _read(self, op_type: str, *inputs: TensorLike, **keywords: Any) -> Tensor:
        graph = graph_of([self._source])
        write = self._last_write
        with graph.control_dependencies([write] if write is not None and write.graph is graph else []):
            return apply_tensor_op(op_type, self._source, *inputs, **keywords)

    def _update(self, reference_op: str, *inputs: TensorLike, name: str | None, **attrs: Any) -> Any:
        op_type = f"{reference_op}VariableOp" if reference_op.startswith("Assign") else f"Resource{reference_op}"
        if not reference_op.startswith("ScatterNd"):
            attrs.pop("use_locking", None)
        with graph_of([self._source]).as_default():
            value = convert_to_tensor(inputs[-1], self.dtype)
        # As in TensorFlow, an update of an update's result does not run the earlier one.
        return UpdatedVariable(self, apply_op(op_type, self._source, *inputs[:-1], value, name=name, **attrs))

    def _as_tensor(self, as_ref: bool) -> Tensor:
        del as_ref
        return self.value()

    @property
    def handle(self) -> Tensor:
        """The tensor through which ops read and write the variable."""
        return self._source

    @property
    def create(self) -> Operation:
        """The same as `initializer`."""
        return self.initializer

    def value(self) -> Tensor:
        """Adds a read of the variable."""
        return self._read("ReadVariableOp", dtype=self.dtype)

    def read_value(self) -> Tensor:
        """Adds a read of the variable, which obeys the control dependencies in force."""
        with name_scope("Read", values=[self._source]):
            value = self.value()
        return apply_tensor_op("Identity", value)

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """Reads some rows. Their gradient is an IndexedSlices."""
        with name_scope(name, "Gather", [self._source]) as scope:
            rows = self._read("ResourceGather", indices, name=scope, dtype=self.dtype)
        return apply_tensor_op("Identity", rows)

    def gather_nd(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """Reads the parts at the coordinates in `indices`."""
        return apply_tensor_op("GatherNd", self.value(), indices, name=name)

    def is_initialized(self, name: str | None = None) -> Tensor:
        """Returns a scalar that says whether the variable has a value."""
        return self._read("VarIsInitializedOp", name=name)

    __bool__ = refuse_bool

    def _refuse_in_place(self, _other: object) -> NoReturn:
        raise RuntimeError(
            "An operator such as += does not update a resource variable. Use assign_add and its kin to update it, or "
            "write v = v + x for a new tensor."
        )

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _refuse_in_place


class UpdatedVariable(ResourceVariable):
    """The result of an update: the same variable, but reads through it come after that update."""

    _last_write: Operation

    def __init__(self, variable: ResourceVariable, write: Operation) -> None:
        vars(self).update(vars(variable))
        self._last_write = write
        self._fetched = self.value()

    @property
    def name(self) -> str:
        """The name of the update."""
        return self._last_write.name

    @property
    def op(self) -> Operation:
        """The update."""
        return self._last_write
