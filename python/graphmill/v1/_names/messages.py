"""The names of the commonest protocol buffers, which load when they are first used."""

from graphmill.v1._exports import export_listed_lazily, export_messages

export_messages("", "AttrValue GraphDef NameAttrList NodeDef")
export_messages("", "ConfigProto GPUOptions GraphOptions OptimizerOptions RunMetadata RunOptions")
export_listed_lazily("graphmill.v1._protos.tensors", "make_ndarray make_tensor_proto", "")
