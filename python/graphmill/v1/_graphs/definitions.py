"""The dtypes' numbers and the ops' signatures, for programs that edit GraphDefs."""

from __future__ import annotations

from typing import Any

from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

from graphmill import _core
from graphmill.v1._exports import export, export_value
from graphmill.v1._protos import messages

_DATA_TYPE = EnumTypeWrapper(messages.TensorProto.DESCRIPTOR.fields_by_name["dtype"].enum_type)

export_value(_DATA_TYPE, "core.framework.types_pb2.DataType")
for _name, _number in _DATA_TYPE.items():
    export_value(_number, f"core.framework.types_pb2.{_name}")


@export("python.framework.op_def_registry.get_registered_ops")
def get_registered_ops() -> dict[str, Any]:
    """Returns the OpDef of every op type, by its name."""
    names = [name for name in _core.op_types() if not name.startswith("_")]
    return {name: messages.OpDef.FromString(_core.export_op(name)) for name in names}
