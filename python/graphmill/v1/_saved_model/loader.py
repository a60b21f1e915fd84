"""Reading a SavedModel."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._files import gfile
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.proto_functions import prepend_name_scope
from graphmill.v1._graphs.files import Path
from graphmill.v1._graphs.meta_graph import import_meta_graph
from graphmill.v1._platform.compat import as_text
from graphmill.v1._protos import messages
from graphmill.v1._saved_model import constants
from graphmill.v1._saved_model.signatures import get_tensor_from_tensor_info

_UTILS = "python.tools.saved_model_utils"


@export(
    "saved_model.contains_saved_model",
    "saved_model.maybe_saved_model_directory",
    "saved_model.loader.maybe_saved_model_directory",
)
def maybe_saved_model_directory(export_dir: Path) -> bool:
    """Returns whether a directory has a SavedModel's main file."""
    names = (constants.SAVED_MODEL_FILENAME_PB, constants.SAVED_MODEL_FILENAME_PBTXT)
    return any(gfile.exists(os.path.join(os.fsdecode(export_dir), name)) for name in names)


@export(f"{_UTILS}.read_saved_model")
def read_saved_model(saved_model_dir: Path) -> Any:
    """Returns a directory's SavedModel message."""
    try:
        return messages.SavedModel.FromString(_core.read_saved_model(os.fsdecode(saved_model_dir)))
    except tf.errors.NotFoundError as error:
        raise OSError(error.message) from None


def _open(export_dir: Path, tags: Iterable[str]) -> tuple[Any, str, str, dict[str, str]]:
    try:
        data, *steps = _core.open_saved_model(os.fsdecode(export_dir), set(map(as_text, tags)))
    except tf.errors.NotFoundError as error:
        raise OSError(error.message) from None
    return messages.MetaGraphDef.FromString(data), *steps  # type: ignore[return-value]


@export(f"{_UTILS}.get_saved_model_tag_sets")
def get_saved_model_tag_sets(saved_model_dir: Path) -> list[list[str]]:
    """Returns the tags of each of a SavedModel's MetaGraphs."""
    return [list(graph.meta_info_def.tags) for graph in read_saved_model(saved_model_dir).meta_graphs]


@export(f"{_UTILS}.get_meta_graph_def")
def get_meta_graph_def(saved_model_dir: Path, tag_set: str) -> Any:
    """Returns the MetaGraphDef with exactly these tags, which are separated by commas."""
    return _open(saved_model_dir, filter(None, map(str.strip, tag_set.split(","))))[0]


@export("saved_model.load", "saved_model.loader.load")
def load(sess: Any, tags: Iterable[str], export_dir: Path, import_scope: str | None = None, **saver_kwargs: Any) -> Any:
    """Adds the MetaGraph with exactly these tags to a session's graph, restores its variables and runs its main op.

    Returns the MetaGraphDef, whose `signature_def` names the inputs and outputs.
    """
    meta_graph, variables_prefix, init_op, asset_paths = _open(export_dir, tags)
    with sess.graph.as_default():
        scope = sess.graph.unique_name(import_scope or "", mark_as_used=False)
        saver = import_meta_graph(meta_graph, import_scope=import_scope, **saver_kwargs)

    def set_up() -> None:
        if saver is not None:
            saver.restore(sess, variables_prefix)
        if init_op:
            feeds = {prepend_name_scope(tensor, scope): path for tensor, path in asset_paths.items()}
            sess.run(prepend_name_scope(init_op, scope), feeds)

    _core.call_while_loading(os.fsdecode(export_dir), list(asset_paths.values()), set_up)
    return meta_graph


class Predictor:
    """A loaded model as a function from a dict of inputs to a dict of outputs."""

    def __init__(self, session: Any, feed_tensors: dict[str, Any], fetch_tensors: dict[str, Any]) -> None:
        self.session = session
        self.graph = session.graph
        self.feed_tensors = feed_tensors
        self.fetch_tensors = fetch_tensors

    def __call__(self, input_dict: Mapping[str, Any]) -> Any:
        """Returns all outputs, by their keys."""
        if unknown := sorted(set(input_dict).difference(self.feed_tensors)):
            raise ValueError(f"Got unexpected keys in input_dict: {unknown}. The inputs are {list(self.feed_tensors)}.")
        feeds = {self.feed_tensors[key]: value for key, value in input_dict.items() if value is not None}
        return self.session.run(self.fetch_tensors, feeds)

    def __repr__(self) -> str:
        return f"Predictor with feed tensors {self.feed_tensors} and fetch_tensors {self.fetch_tensors}"


@export("contrib.predictor.from_saved_model")
def from_saved_model(
    export_dir: Path,
    signature_def_key: str | None = None,
    signature_def: Any = None,
    input_names: Mapping[str, str] | None = None,
    output_names: Mapping[str, str] | None = None,
    tags: str | None = None,
    graph: Graph | None = None,
    config: Any = None,
) -> Predictor:
    """Loads a SavedModel into a session of its own, and returns one of its signatures as a function.

    The signature is given by its key, by default "serving_default", or as a SignatureDef, or by tensors' names.
    """
    choices = (signature_def_key, signature_def, input_names)
    if sum(choice is not None for choice in choices) > 1 or (input_names is None) != (output_names is None):
        raise ValueError("Give at most one of signature_def_key, signature_def, and input_names with output_names.")
    session = tf.Session(graph=graph or Graph(), config=config)
    signatures = load(session, map(str.strip, (tags or constants.SERVING).split(",")), export_dir).signature_def
    if input_names is not None and output_names is not None:
        find, sides = session.graph.get_tensor_by_name, (input_names, output_names)
        return Predictor(session, *({key: find(name) for key, name in side.items()} for side in sides))
    if signature_def is None:
        key = signature_def_key or constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY
        if key not in signatures:
            raise ValueError(f"The SavedModel has no signature '{key}'. It has {sorted(signatures)}.")
        signature_def = signatures[key]
    feeds, fetches = (
        {key: get_tensor_from_tensor_info(info, session.graph) for key, info in side.items()}
        for side in (signature_def.inputs, signature_def.outputs)
    )
    return Predictor(session, feeds, fetches)
