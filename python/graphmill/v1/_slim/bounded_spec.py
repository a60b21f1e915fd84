"""tf.contrib.framework's descriptions of tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill.v1._data.specs import TensorSpec
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework.typing import DTypeLike

export_value(TensorSpec, "contrib.framework.TensorSpec")


@export("contrib.framework.BoundedTensorSpec")
class BoundedTensorSpec(TensorSpec):
    """A TensorSpec with the least and greatest values allowed, as arrays that broadcast to its shape."""

    def __init__(self, shape: Any, dtype: DTypeLike, minimum: Any, maximum: Any, name: str | None = None) -> None:
        super().__init__(shape, dtype, name)
        self.minimum = self._bound("minimum", minimum)
        self.maximum = self._bound("maximum", maximum)

    @classmethod
    def from_spec(cls, spec: Any, name: str | None = None) -> BoundedTensorSpec:
        """Returns a copy of a spec. If that has no bounds, they are those of its dtype."""
        bounds = (spec.minimum, spec.maximum) if hasattr(spec, "minimum") else (spec.dtype.min, spec.dtype.max)
        return BoundedTensorSpec(spec.shape, spec.dtype, *bounds, name or spec.name)

    def _bound(self, role: str, value: Any) -> Any:
        if value is None:
            raise ValueError(f"A BoundedTensorSpec needs a {role}.")
        bound = np.array(value, self.dtype.as_numpy_dtype)
        extents = [] if self.shape.ndims is None else self.shape.as_list()
        if any(a != b and not {a, b} & {1, None} for a, b in zip(reversed(bound.shape), reversed(extents))):
            raise ValueError(f"The {role} has shape {bound.shape}, which does not broadcast to {self.shape}.")
        bound.setflags(write=False)
        return bound

    def _key(self) -> tuple[Any, ...]:
        return *super()._key(), tuple(self.minimum.flat), tuple(self.maximum.flat)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, minimum={self.minimum!r}, maximum={self.maximum!r})"
