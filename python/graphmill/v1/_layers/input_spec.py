"""What a layer demands of its inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes, nest
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import DTypeLike


@export("layers.InputSpec", "python.layers.base.InputSpec")
class InputSpec:
    """Describes one input of a layer. Whatever is None is free; `axes` maps an axis to its size."""

    def __init__(
        self,
        dtype: DTypeLike | None = None,
        shape: Sequence[int | None] | None = None,
        ndim: int | None = None,
        max_ndim: int | None = None,
        min_ndim: int | None = None,
        axes: Mapping[int, Any] | None = None,
    ) -> None:
        self.dtype = dtype
        self.shape = shape
        self.ndim = ndim if shape is None else len(shape)
        self.max_ndim = max_ndim
        self.min_ndim = min_ndim
        self.axes = dict(axes or {})

    def __repr__(self) -> str:
        given = (f"{field}={value}" for field, value in vars(self).items() if value not in (None, {}))
        return f"InputSpec({', '.join(given)})"


def _unmet_demand(spec: InputSpec, tensor: Any) -> str | None:
    shape = tensor.shape
    if spec.dtype is not None and tensor.dtype.base_dtype != dtypes.as_dtype(spec.dtype).base_dtype:
        return f"be {dtypes.as_dtype(spec.dtype).name}"
    if shape.ndims is None:
        return None if (spec.ndim, spec.min_ndim, spec.max_ndim) == (None, None, None) else "have a known rank"
    if spec.ndim is not None and shape.ndims != spec.ndim:
        return f"have {spec.ndim} dimensions"
    if spec.min_ndim is not None and shape.ndims < spec.min_ndim:
        return f"have at least {spec.min_ndim} dimensions"
    if spec.max_ndim is not None and shape.ndims > spec.max_ndim:
        return f"have at most {spec.max_ndim} dimensions"
    for axis, size in spec.axes.items():
        if not shape[int(axis)].is_compatible_with(size):
            return f"have size {size} along axis {axis}"
    if spec.shape is not None and not shape.is_compatible_with(spec.shape):
        return f"have shape {as_shape(spec.shape)}"
    return None


def check_inputs(layer_name: str, input_spec: Any, inputs: Any) -> None:
    """Raises ValueError unless each input meets its InputSpec, if it has one."""
    if not input_spec:
        return
    specs, tensors = nest.flatten(input_spec), nest.flatten(inputs)
    if len(specs) != len(tensors):
        raise ValueError(f"Layer {layer_name} takes {len(specs)} inputs, but got {len(tensors)}.")
    for position, (spec, tensor) in enumerate(zip(specs, tensors)):
        demand = None if spec is None else _unmet_demand(spec, tensor)
        if demand is not None:
            from graphmill.v1._mistakes.shapes import fit_input

            raise ValueError(
                f"Input {position} of layer {layer_name} is incompatible with the layer: it must {demand}, but "
                f"'{tensor.name}' is {tensor.dtype.base_dtype.name} with shape {tensor.shape}.{fit_input(spec, tensor)}"
            )
