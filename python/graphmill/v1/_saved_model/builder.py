"""Writing a SavedModel."""

from __future__ import annotations

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._files import gfile
from graphmill.v1._files.whole_files import filecmp
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._graphs.files import Path, write_message
from graphmill.v1._protos import messages
from graphmill.v1._saved_model import constants
from graphmill.v1._saved_model.signatures import predict_signature_def


@contextlib.contextmanager
def undone_on_failure(folder: str) -> Iterator[None]:
    """Removes what a block that fails has added to a folder, since an export needs an empty one to try again."""
    before = set(gfile.listdir(folder))
    try:
        yield
    except BaseException:
        for name in set(gfile.listdir(folder)) - before:
            _core.remove_tree(os.fsencode(os.path.join(folder, name)))
        raise


@export("saved_model.Builder", "saved_model.builder.SavedModelBuilder")
class SavedModelBuilder:
    """Writes MetaGraphs that share one set of variables and assets into a directory, which must be new or empty."""

    def __init__(self, export_dir: Path) -> None:
        self._export_dir = os.fsdecode(export_dir)
        if gfile.exists(self._export_dir) and gfile.listdir(self._export_dir):
            raise AssertionError(f"Export directory already exists, and isn't empty: {self._export_dir}. Use another.")
        gfile.makedirs(self._export_dir)
        self._saved_model = messages.SavedModel(saved_model_schema_version=constants.SAVED_MODEL_SCHEMA_VERSION)

    def add_meta_graph_and_variables(
        self,
        sess: Any,
        tags: Iterable[str],
        signature_def_map: Mapping[str, Any] | None = None,
        assets_collection: Iterable[Tensor] | None = None,
        legacy_init_op: Operation | None = None,
        clear_devices: bool = False,
        main_op: Operation | None = None,
        strip_default_attrs: bool = False,
        saver: Any = None,
    ) -> None:
        """Saves a session's variables, and adds its graph under `tags`. This comes first, and once.

        `assets_collection` holds constants with the paths of files to copy. `main_op` runs after each load.
        """
        if self._saved_model.meta_graphs:
            raise AssertionError("The variables are saved already. Add further graphs with add_meta_graph.")
        with sess.graph.as_default(), undone_on_failure(self._export_dir):
            saver = self._prepare(signature_def_map, assets_collection, main_op or legacy_init_op, saver)
            folder = os.path.join(self._export_dir, constants.VARIABLES_DIRECTORY)
            gfile.makedirs(folder)
            prefix = os.path.join(folder, constants.VARIABLES_FILENAME)
            saver.save(sess, prefix, write_meta_graph=False, write_state=False)
            self._add(saver, tags, signature_def_map, clear_devices, strip_default_attrs)

    def add_meta_graph(
        self,
        tags: Iterable[str],
        signature_def_map: Mapping[str, Any] | None = None,
        assets_collection: Iterable[Tensor] | None = None,
        legacy_init_op: Operation | None = None,
        clear_devices: bool = False,
        main_op: Operation | None = None,
        strip_default_attrs: bool = False,
        saver: Any = None,
    ) -> None:
        """Adds the default graph under `tags`. It is loaded with the variables that were saved before."""
        if not self._saved_model.meta_graphs:
            raise AssertionError("No variables are saved yet. Call add_meta_graph_and_variables first.")
        saver = self._prepare(signature_def_map, assets_collection, main_op or legacy_init_op, saver)
        self._add(saver, tags, signature_def_map, clear_devices, strip_default_attrs)

    def save(self, as_text: bool = False) -> bytes:
        """Writes saved_model.pb, or as text saved_model.pbtxt, and returns its path."""
        name = constants.SAVED_MODEL_FILENAME_PBTXT if as_text else constants.SAVED_MODEL_FILENAME_PB
        path = os.path.join(self._export_dir, name)
        write_message(self._saved_model, path, as_text)
        return os.fsencode(path)

    def _prepare(
        self, signatures: Mapping[str, Any] | None, assets: Iterable[Tensor] | None, main_op: Any, saver: Any
    ) -> Any:
        for key, signature in (signatures or {}).items():
            for info in (*signature.inputs.values(), *signature.outputs.values()):
                if info.WhichOneof("encoding") is None or not info.dtype:
                    raise AssertionError(f"Each TensorInfo of the signature '{key}' needs a name and a dtype: {info}")
        if main_op is not None:
            _set_main_op(main_op)
        for asset in assets or ():
            packed = messages.CollectionDef.AnyList().value.add()
            packed.Pack(messages.AssetFileDef(filename=self._copy_asset(asset), tensor_info={"name": asset.name}))
            tf.add_to_collection(constants.ASSETS_KEY, packed)
        return saver or tf.train.Saver(sharded=True, allow_empty=True)

    def _copy_asset(self, asset: Tensor) -> str:
        """Returns the name of the copy. Different files of one name get numbers."""
        if not isinstance(asset, Tensor) or asset.op.type != "Const" or asset.dtype != tf.string or asset.shape.ndims:
            raise TypeError(f"An asset must be a constant string with a file's path, but got {asset!r}.")
        source = os.fsdecode(asset.op.get_attr("value").string_val[0])
        folder = os.path.join(self._export_dir, constants.ASSETS_DIRECTORY)
        gfile.makedirs(folder)
        first = os.path.join(folder, os.path.basename(source))
        candidates = itertools.chain([first], (f"{first}_{number}" for number in itertools.count(1)))
        target = next(path for path in candidates if not gfile.exists(path) or filecmp(source, path))
        if not gfile.exists(target):
            gfile.copy(source, target)
        return os.path.basename(target)

    def _add(
        self, saver: Any, tags: Iterable[str], signatures: Mapping[str, Any] | None, clear_devices: bool, strip: bool
    ) -> None:
        meta_graph = saver.export_meta_graph(clear_devices=clear_devices, strip_default_attrs=strip)
        meta_graph.meta_info_def.tags.extend(tags)
        for key, signature in (signatures or {}).items():
            meta_graph.signature_def[key].CopyFrom(signature)
        self._saved_model.meta_graphs.append(meta_graph)


def _set_main_op(op: Any) -> None:
    if not isinstance(op, Operation):
        raise TypeError(f"main_op needs to be an Operation, but got {op!r}. Wrap it in tf.group.")
    present = tf.get_collection(constants.MAIN_OP_KEY) + tf.get_collection(constants.LEGACY_INIT_OP_KEY)
    if not present:
        tf.add_to_collection(constants.MAIN_OP_KEY, op)
    elif present != [op]:
        raise ValueError(f"Graph already contains a main op, '{present[0].name}', and can have only one.")


@export("saved_model.simple_save", "python.saved_model.simple_save.simple_save")
def simple_save(
    session: Any,
    export_dir: Path,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
    legacy_init_op: Operation | None = None,
) -> None:
    """Writes a SavedModel with the tag "serve" and one signature, from `inputs` to `outputs`."""
    signatures = {constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY: predict_signature_def(inputs, outputs)}
    assets = session.graph.get_collection(tf.GraphKeys.ASSET_FILEPATHS)
    builder = SavedModelBuilder(export_dir)
    with undone_on_failure(os.fsdecode(export_dir)):
        builder.add_meta_graph_and_variables(session, [constants.SERVING], signatures, assets, legacy_init_op, True)
        builder.save()


@export("saved_model.main_op.main_op")
def main_op() -> Operation:
    """Returns an operation that initializes all variables and tables."""
    op: Operation = tf.group(
        tf.global_variables_initializer(), tf.local_variables_initializer(), tf.tables_initializer()
    )
    return op


@export("saved_model.main_op_with_restore", "saved_model.main_op.main_op_with_restore")
def main_op_with_restore(restore_op_name: Any) -> Operation:
    """Returns an operation that runs `main_op()` and a restoring operation."""
    with tf.control_dependencies([main_op()]):
        op: Operation = tf.group(tf.get_default_graph().as_graph_element(restore_op_name))
    return op
