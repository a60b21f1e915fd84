"""Writing an Estimator's model as a SavedModel."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator, Mapping
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._estimator.export_outputs import DEFAULT_SIGNATURE
from graphmill.v1._estimator.specs import EstimatorSpec


def versions_in(base: str) -> list[str]:
    """Returns the names of the exports in a folder, oldest first."""
    names = tf.gfile.ListDirectory(base) if tf.gfile.IsDirectory(base) else []
    return sorted((name for name in names if name.isdecimal()), key=int)


@contextlib.contextmanager
def _appearing_whole(folder: str) -> Iterator[str]:
    """Gives a folder to write, which takes the name `folder` at the end, so that a server never sees half a model."""
    base, name = os.path.split(folder)
    temporary = os.path.join(base, f"temp-{name}")
    tf.gfile.MakeDirs(base or os.curdir)
    os.mkdir(temporary)
    try:
        yield temporary
    except BaseException:
        tf.gfile.DeleteRecursively(temporary)
        raise
    tf.gfile.Rename(temporary, folder)


def signatures_of(receiver: Any, outputs: Mapping[str, Any]) -> dict[str, Any]:
    """Returns a signature for each set of inputs with each output that can take them."""
    alternatives = (receiver.receiver_tensors_alternatives or {}).items()
    inputs = {"": receiver.receiver_tensors, **{f"{name}:": tensors for name, tensors in alternatives}}
    signatures = {}
    for prefix, tensors in inputs.items():
        for key, output in outputs.items():
            try:
                signatures[f"{prefix}{key}"] = output.as_signature_def(tensors)
            except ValueError as error:
                tf.logging.info("The signature '%s%s' is left out of the export. %s", prefix, key, error)
    if DEFAULT_SIGNATURE not in signatures:
        tf.logging.warning("The export has no default signature. Its signatures are %s.", sorted(signatures))
    return signatures


def write_export(
    base: Any,
    receiver: Any,
    spec: EstimatorSpec,
    checkpoint_path: str,
    session_config: Any,
    assets_extra: Mapping[str, Any] | None,
    as_text: bool,
    strip_default_attrs: bool,
) -> bytes:
    """Writes the default graph into a new folder under `base` that is named for the time, and returns its path."""
    base = os.fsdecode(base)
    version = max([int(time.time()), *(int(name) + 1 for name in versions_in(base))])
    folder = os.path.join(base, str(version))
    main_op = spec.scaffold.local_init_op
    saver = spec.scaffold.saver or tf.train.Saver(sharded=True)
    with tf.Session(config=session_config) as session, _appearing_whole(folder) as temporary:
        try:
            saver.restore(session, checkpoint_path)
        except tf.errors.NotFoundError as error:
            raise ValueError(f"The model to export has variables that its checkpoint lacks. {error.message}") from None
        builder = tf.saved_model.Builder(temporary)
        builder.add_meta_graph_and_variables(
            session,
            [tf.saved_model.SERVING],
            signatures_of(receiver, spec.export_outputs),
            tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS),
            main_op=tf.train.Scaffold.default_local_init_op() if main_op is None else tf.group(main_op),
            strip_default_attrs=strip_default_attrs,
            saver=saver,
        )
        builder.save(as_text)
        for name, source in (assets_extra or {}).items():
            target = os.path.join(temporary, "assets.extra", os.fsdecode(name))
            tf.gfile.MakeDirs(os.path.dirname(target))
            tf.gfile.Copy(source, target)
    tf.logging.info("SavedModel written to: %s", folder)
    return os.fsencode(folder)
