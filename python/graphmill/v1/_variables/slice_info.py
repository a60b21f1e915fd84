"""Where a part of a partitioned variable lies within the whole."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any


class SaveSliceInfo:
    """Tells a Saver to store a variable as a slice of the tensor `full_name`."""

    def __init__(
        self,
        full_name: str | None = None,
        full_shape: Sequence[int] | None = None,
        var_offset: Sequence[int] | None = None,
        var_shape: Sequence[int] | None = None,
        save_slice_info_def: Any = None,
        import_scope: str | None = None,
    ) -> None:
        if (given := save_slice_info_def) is not None:
            full_name = f"{import_scope}/{given.full_name}" if import_scope else given.full_name
            full_shape, var_offset, var_shape = given.full_shape, given.var_offset, given.var_shape
        self.full_name = full_name or ""
        self.full_shape, self.var_offset, self.var_shape = (
            [] if numbers is None else [int(number) for number in numbers]
            for numbers in (full_shape, var_offset, var_shape)
        )

    @property
    def spec(self) -> str:
        """The slice as the ops take it, such as "5 2 0,3:0,2"."""
        axes = ":".join(f"{start},{length}" for start, length in zip(self.var_offset, self.var_shape))
        return " ".join([*map(str, self.full_shape), axes])

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Returns a SaveSliceInfoDef with `export_scope` taken off the name, or None if that lies outside it."""
        from graphmill.v1._protos import messages

        scope = export_scope.removesuffix("/") + "/" if export_scope else ""
        if not self.full_name.startswith(scope):
            return None
        return messages.SaveSliceInfoDef(
            full_name=self.full_name.removeprefix(scope),
            full_shape=self.full_shape,
            var_offset=self.var_offset,
            var_shape=self.var_shape,
        )


class PartitionInfo:
    """What an initializer is told as `partition_info` when it makes one part."""

    def __init__(self, full_shape: Sequence[int], var_offset: Sequence[int]) -> None:
        self.full_shape = full_shape
        self.var_offset = var_offset

    def single_slice_dim(self, shape: Sequence[int]) -> int | None:
        """Returns the one axis along which a part of this shape is cut, or None if it is the whole."""
        axes = [axis for axis, (part, whole) in enumerate(zip(shape, self.full_shape)) if part != whole]
        if len(axes) > 1 or len(shape) != len(self.full_shape):
            raise ValueError(f"{list(shape)} is not {self.full_shape} cut along one axis.")
        return axes[0] if axes else None

    def single_offset(self, shape: Sequence[int]) -> int:
        """Returns where the part starts along that axis."""
        axis = self.single_slice_dim(shape)
        return 0 if axis is None else self.var_offset[axis]


def whole_shape(shape: Any, partition_info: PartitionInfo | None) -> Any:
    """Returns the shape by which an initializer scales its values, so that partitioning does not change them."""
    return shape if partition_info is None else partition_info.full_shape
