"""Has the engine build a Saver's nodes, through methods that a subclass may override."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from typing import Any

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._checkpoints import saveables as saveable_types
from graphmill.v1._checkpoints.saveables import SaveableObject as Saveable
from graphmill.v1._checkpoints.saveables import saveables_of
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._protos import messages

V1, V2 = 1, 2
_MACHINE = re.compile(r"/(?:job|replica|task):[^/]*")


def _engine_specs(saveables: Sequence[Saveable], with_values: bool) -> list[tuple[str, str, int, object]]:
    def value_of(spec: saveable_types.SaveSpec) -> Tensor:
        tensor = spec.tensor
        return tensor if isinstance(tensor, Tensor) else convert_to_tensor(tensor)

    return [
        (spec.name, spec.slice_spec, spec.dtype.base_dtype.as_datatype_enum, value_of(spec) if with_values else None)
        for saveable in saveables
        for spec in saveable.specs
    ]


def _by_machine(saveables: Sequence[Saveable]) -> list[list[Saveable]]:
    groups: dict[str, list[Saveable]] = {}
    for saveable in saveables:
        groups.setdefault("".join(_MACHINE.findall(saveable.device or "")), []).append(saveable)
    return [groups[machine] for machine in sorted(groups)]


class BaseSaverBuilder:
    """Adds the ops that save and restore, and describes them in a SaverDef."""

    SaveSpec = saveable_types.SaveSpec
    SaveableObject = Saveable
    VariableSaveable = ResourceVariableSaveable = saveable_types.VariableSaveable
    OpListToDict = staticmethod(saveable_types.op_list_to_dict)

    def __init__(self, write_version: int = V2) -> None:
        if write_version not in (V1, V2):
            raise ValueError(f"write_version must be tf.train.SaverDef.V1 or V2, not {write_version!r}.")
        self._write_version = write_version

    def save_op(self, filename_tensor: Tensor, saveables: Sequence[Saveable]) -> Any:
        """Returns the op that writes one file of these."""
        specs = _engine_specs(saveables, with_values=True)
        return _core.write_tensors(filename_tensor.graph, filename_tensor, specs, self._write_version == V2)

    def restore_op(self, filename_tensor: Tensor, saveable: Saveable, preferred_shard: int) -> list[Tensor]:
        """Returns the stored value of each of one saveable's specs."""
        return self._read(filename_tensor, [saveable])

    def bulk_restore(
        self, filename_tensor: Tensor, saveables: Sequence[Saveable], preferred_shard: int, restore_sequentially: bool
    ) -> list[Tensor]:
        """Returns the stored value of every spec."""
        if type(self).restore_op is BaseSaverBuilder.restore_op:
            return self._read(filename_tensor, saveables)
        return [value for one in saveables for value in self.restore_op(filename_tensor, one, preferred_shard)]

    def sharded_filename(self, filename_tensor: Tensor, shard: int, num_shards: Any) -> Tensor:
        """Returns the name of one shard's file."""
        return apply_tensor_op("ShardedFilename", filename_tensor, shard, num_shards)

    def build(
        self,
        names_to_saveables: Any,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float | None = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        filename: str | None = "model",
    ) -> Any:
        """Adds the ops and returns their SaverDef. The arguments are those of tf.train.Saver."""
        saveables = saveables_of(names_to_saveables)
        with name_scope(name, "save", [saveable.op for saveable in saveables]):
            prefix = _core.prefix_input(get_default_graph(), filename or "model")
            saved = self._save(prefix, saveables, sharded)
            values = iter(self.bulk_restore(prefix, saveables, -1, restore_sequentially))
            assignments = [
                saveable.restore(list(itertools.islice(values, len(saveable.specs))), self._shapes(saveable, reshape))
                for saveable in saveables
            ]
            restore = tf.group(*assignments, name="restore_all")
        return messages.SaverDef(
            filename_tensor_name=prefix.name,
            save_tensor_name=saved.name,
            restore_op_name=restore.name,
            max_to_keep=max_to_keep,
            sharded=sharded,
            keep_checkpoint_every_n_hours=keep_checkpoint_every_n_hours,
            version=self._write_version,
        )

    def _read(self, prefix: Tensor, saveables: Sequence[Saveable]) -> list[Tensor]:
        return _core.read_tensors(prefix.graph, prefix, _engine_specs(saveables, with_values=False), "")

    def _save(self, prefix: Tensor, saveables: Sequence[Saveable], sharded: bool) -> Any:
        if not sharded:
            return _core.after_writing(prefix.graph, prefix, self.save_op(prefix, saveables))
        shards = _by_machine(saveables)
        return _core.write_in_shards(
            prefix.graph,
            prefix,
            len(shards),
            self._write_version == V2,
            lambda shard_prefix, number: self.save_op(shard_prefix, shards[number]),
        )

    @staticmethod
    def _shapes(saveable: Saveable, reshape: bool) -> list[Any] | None:
        if not reshape:
            return None
        values = [spec.tensor for spec in saveable.specs]
        return [value.shape if value.shape.is_fully_defined() else tf.shape(value) for value in values]


class BulkSaverBuilder(BaseSaverBuilder):
    """The builder that a Saver uses by default."""
