"""tensorflow.python.tools.freeze_graph: makes one file of a graph and its checkpoint."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._graphs.files import Path, read_graph_def, read_meta_graph_file, read_saver_def, write_message
from graphmill.v1._graphs.graph_util import VARIABLE_TYPES, convert_variables_to_constants
from graphmill.v1._graphs.importer import import_graph_def
from graphmill.v1._graphs.meta_graph import import_meta_graph


def split_names(comma_separated: str | None) -> list[str]:
    """Returns the names in a list that is written with commas."""
    return [name for name in (comma_separated or "").replace(" ", "").split(",") if name]


def _restore_by_name(sess: Any, checkpoint: str) -> None:
    """Gives each variable node the checkpoint's value of its name, if there is one."""
    reader = tf.train.NewCheckpointReader(checkpoint)
    for op in sess.graph.get_operations():
        if op.type in VARIABLE_TYPES and reader.has_tensor(op.name):
            value = tf.placeholder(op.get_attr("dtype"))
            assign = "AssignVariableOp" if op.type == "VarHandleOp" else "Assign"
            sess.run(sess.graph.create_op(assign, [op.outputs[0], value]), {value: reader.get_tensor(op.name)})


@export("python.tools.freeze_graph.freeze_graph_with_def_protos")
def freeze_graph_with_def_protos(
    input_graph_def: Any,
    input_saver_def: Any,
    input_checkpoint: str,
    output_node_names: str,
    restore_op_name: object,
    filename_tensor_name: object,
    output_graph: Path | None,
    clear_devices: bool,
    initializer_nodes: str | None,
    variable_names_whitelist: str = "",
    variable_names_blacklist: str = "",
    input_meta_graph_def: Any = None,
    input_saved_model_dir: Path | None = None,
    saved_model_tags: Iterable[str] | None = None,
    checkpoint_version: int = 2,
) -> Any:
    """Does what `freeze_graph` does, for protocol buffers that are read already."""
    del restore_op_name, filename_tensor_name, checkpoint_version  # The saver and the checkpoint tell these.
    if not input_saved_model_dir and not tf.train.checkpoint_exists(input_checkpoint):
        raise ValueError(f"Input checkpoint '{input_checkpoint}' doesn't exist!")
    if not split_names(output_node_names):
        raise ValueError("output_node_names must name at least one node.")
    with tf.Graph().as_default(), tf.Session() as sess:
        if input_saved_model_dir:
            graph_def = tf.saved_model.load(sess, saved_model_tags or [], input_saved_model_dir).graph_def
        elif input_meta_graph_def is not None:
            graph_def = input_meta_graph_def.graph_def
            import_meta_graph(input_meta_graph_def).restore(sess, input_checkpoint)
        else:
            graph_def = input_graph_def
            import_graph_def(graph_def, name="")
            if input_saver_def is None:
                _restore_by_name(sess, input_checkpoint)
            else:
                tf.train.Saver(saver_def=input_saver_def).restore(sess, input_checkpoint)
        sess.run(split_names(initializer_nodes))
        lists = (split_names(variable_names_whitelist) or None, split_names(variable_names_blacklist) or None)
        frozen = convert_variables_to_constants(sess, graph_def, split_names(output_node_names), *lists)
    if clear_devices:
        for node in frozen.node:
            node.ClearField("device")
    if output_graph:
        write_message(frozen, output_graph, as_text=False)
    return frozen


@export("python.tools.freeze_graph.freeze_graph")
def freeze_graph(
    input_graph: Path | None,
    input_saver: Path | None,
    input_binary: bool,
    input_checkpoint: str,
    output_node_names: str,
    restore_op_name: object,
    filename_tensor_name: object,
    output_graph: Path | None,
    clear_devices: bool,
    initializer_nodes: str | None,
    variable_names_whitelist: str = "",
    variable_names_blacklist: str = "",
    input_meta_graph: Path | None = None,
    input_saved_model_dir: Path | None = None,
    saved_model_tags: str = "serve",
    checkpoint_version: int = 2,
) -> Any:
    """Returns, and writes to `output_graph`, a GraphDef whose variables are constants with a checkpoint's values.

    The graph comes from a GraphDef file, a MetaGraph file or a SavedModel. Lists of names are separated by commas.
    """
    del input_binary  # The files tell.
    return freeze_graph_with_def_protos(
        read_graph_def(input_graph) if input_graph and not input_saved_model_dir else None,
        read_saver_def(input_saver) if input_saver else None,
        input_checkpoint,
        output_node_names,
        restore_op_name,
        filename_tensor_name,
        output_graph,
        clear_devices,
        initializer_nodes,
        variable_names_whitelist,
        variable_names_blacklist,
        read_meta_graph_file(input_meta_graph) if input_meta_graph else None,
        input_saved_model_dir,
        split_names(saved_model_tags),
        checkpoint_version,
    )
