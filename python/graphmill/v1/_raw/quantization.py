"""The quantization functions whose arguments are not just those of their op."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike


@entry_point
def quantize_v2(
    input: TensorLike,
    min_range: TensorLike,
    max_range: TensorLike,
    T: DTypeLike,
    mode: str = "MIN_COMBINED",
    name: str | None = None,
    round_mode: str = "HALF_AWAY_FROM_ZERO",
) -> Any:
    """Returns float32 numbers as levels of the quantized dtype `T`, and the two ends of the range that those span."""
    return apply_op("QuantizeV2", input, min_range, max_range, T=T, mode=mode, round_mode=round_mode, name=name)


@entry_point
def quantize_and_dequantize(
    input: TensorLike,
    input_min: TensorLike,
    input_max: TensorLike,
    signed_input: bool = True,
    num_bits: int = 8,
    range_given: bool = False,
    round_mode: str = "HALF_TO_EVEN",
    name: str | None = None,
) -> Tensor:
    """Rounds floats to 2**num_bits levels, over the range that is given or else over their own."""
    attrs = {"signed_input": signed_input, "num_bits": num_bits, "range_given": range_given, "round_mode": round_mode}
    return apply_tensor_op("QuantizeAndDequantizeV2", input, input_min, input_max, name=name, **attrs)
