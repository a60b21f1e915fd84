"""Reads a checkpoint's tensors without a graph."""

from __future__ import annotations

import os
from typing import Any

from graphmill import _core
from graphmill.v1._checkpoints.state import PathLike, latest_checkpoint
from graphmill.v1._framework.dtypes import DType, as_dtype
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._platform.compat import as_text
from graphmill.v1._protos import messages


class CheckpointReader:
    """The tensors of a checkpoint of either version, by key. A partitioned variable is one tensor."""

    def __init__(self, filepattern: PathLike) -> None:
        self._core = _core.open_checkpoint(os.fsdecode(filepattern))
        self._tensors = self._core.tensors()

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        """Returns each key's shape."""
        return {key: list(shape) for key, (_, shape) in self._tensors.items()}

    def get_variable_to_dtype_map(self) -> dict[str, DType]:
        """Returns each key's dtype."""
        return {key: as_dtype(dtype) for key, (dtype, _) in self._tensors.items()}

    def has_tensor(self, tensor_str: str | bytes) -> bool:
        """Returns whether the checkpoint has this key."""
        return as_text(tensor_str) in self._tensors

    @entry_point
    def get_tensor(self, tensor_str: str | bytes) -> Any:
        """Returns a key's value, or raises NotFoundError."""
        return self._core.read(as_text(tensor_str))

    def debug_string(self) -> bytes:
        """Returns a line for each key, with its dtype and shape."""
        dtype_names = messages.TensorProto.DESCRIPTOR.fields_by_name["dtype"].enum_type.values_by_number
        return "".join(
            f"{key} ({dtype_names[dtype].name}) [{','.join(map(str, shape))}]\n"
            for key, (dtype, shape) in self._tensors.items()
        ).encode()


@entry_point
def NewCheckpointReader(filepattern: PathLike) -> CheckpointReader:
    """Opens the checkpoint with this prefix."""
    return CheckpointReader(filepattern)


@entry_point
def load_checkpoint(ckpt_dir_or_file: PathLike) -> CheckpointReader:
    """Opens the checkpoint with this prefix, or the latest one of this folder."""
    prefix = latest_checkpoint(ckpt_dir_or_file) if os.path.isdir(ckpt_dir_or_file) else ckpt_dir_or_file
    if prefix is None:
        raise ValueError(
            f"Couldn't find 'checkpoint' file or checkpoints in given directory {os.fsdecode(ckpt_dir_or_file)}. "
            "Pass a checkpoint's prefix, which is the path of its .index file without that suffix."
        )
    return CheckpointReader(prefix)


@entry_point
def load_variable(ckpt_dir_or_file: PathLike, name: str) -> Any:
    """Returns one tensor of a checkpoint, or of a folder's latest. The name may end in ":0"."""
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))


@entry_point
def list_variables(ckpt_dir_or_file: PathLike) -> list[tuple[str, list[int]]]:
    """Returns the sorted keys of a checkpoint, or of a folder's latest, each with its shape."""
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())
