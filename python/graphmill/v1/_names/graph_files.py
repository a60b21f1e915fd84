"""The names of graph files, MetaGraphs and SavedModels, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, export_messages, publish_package_lazily

export_lazily("graphmill.v1._graphs.importer", "import_graph_def", "import_graph_def")
export_lazily("graphmill.v1._graphs.files", "write_graph", "train.write_graph", "io.write_graph")
for _name in ("export_meta_graph", "import_meta_graph"):
    export_lazily("graphmill.v1._graphs.meta_graph", _name, f"train.{_name}")
export_messages("", "MetaGraphDef TensorInfo")

export_messages("core.protobuf.meta_graph_pb2", "AssetFileDef CollectionDef MetaGraphDef SignatureDef TensorInfo")
export_messages("core.protobuf.saved_model_pb2", "SavedModel")
export_messages("core.protobuf.control_flow_pb2", "CondContextDef ControlFlowContextDef ValuesDef WhileContextDef")
export_messages("core.framework.variable_pb2", "SaveSliceInfoDef VariableDef")
for _name in ("make_ndarray", "make_tensor_proto"):
    export_lazily("graphmill.v1._protos.tensors", _name, f"contrib.util.{_name}")
export_lazily("graphmill.v1._protos.tensors", "make_ndarray", "python.framework.tensor_util.MakeNdarray")

publish_package_lazily(
    "_graphs",
    "core.framework.types_pb2",
    "python.framework.op_def_registry",
    "graph_util",
    "python.framework.function",
    "python.framework.meta_graph",
    "python.tools.freeze_graph",
    "python.tools.inspect_checkpoint",
    "python.tools.optimize_for_inference",
    "python.tools.optimize_for_inference_lib",
    "python.tools.strip_unused",
    "python.tools.strip_unused_lib",
)
_SAVED_MODEL_MODULES = "builder constants loader main_op signature_constants signature_def_utils tag_constants utils"
publish_package_lazily(
    "_saved_model",
    "saved_model",
    *(f"saved_model.{_name}" for _name in _SAVED_MODEL_MODULES.split()),
    "contrib.predictor",
    *(f"python.saved_model.{_name}" for _name in ("constants", "simple_save", "tag_constants")),
    "python.tools.saved_model_utils",
)
