"""Publishes the protocol buffers without loading protobuf."""

from graphmill.v1._exports import export_lazily

for _message in (
    "AttrValue",
    "ConfigProto",
    "GPUOptions",
    "GraphDef",
    "GraphOptions",
    "NameAttrList",
    "NodeDef",
    "OptimizerOptions",
    "RunMetadata",
    "RunOptions",
):
    export_lazily("graphmill.v1._protos.messages", _message, _message)

for _function in ("make_ndarray", "make_tensor_proto"):
    export_lazily("graphmill.v1._protos.tensors", _function, _function)
