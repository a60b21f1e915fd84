"""The names of tf.raw_ops, the gen_*_ops modules, quantization and sets, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, export_mapping_lazily

_WRAPPERS = "graphmill.v1._raw.wrappers"
_FAMILIES = (
    "array audio bitwise candidate_sampling checkpoint control_flow ctc data_flow dataset functional image io linalg "
    "list logging lookup manip math nn parsing random resource_variable script set sparse spectral state string"
)
# Each of these is the function of one op, as both tf.NAME and tf.quantization.NAME.
_QUANTIZATION = (
    "dequantize quantized_concat fake_quant_with_min_max_args fake_quant_with_min_max_args_gradient "
    "fake_quant_with_min_max_vars fake_quant_with_min_max_vars_gradient fake_quant_with_min_max_vars_per_channel "
    "fake_quant_with_min_max_vars_per_channel_gradient"
)

export_mapping_lazily(_WRAPPERS, "BY_OP_TYPE", "raw_ops")
export_mapping_lazily(
    _WRAPPERS,
    "BY_SNAKE_CASE",
    *(f"python.ops.gen_{family}_ops" for family in _FAMILIES.split()),
    "python.training.gen_training_ops",
    "python.training.training_ops",
)

for _name in _QUANTIZATION.split():
    export_lazily(_WRAPPERS, _name, _name, f"quantization.{_name}")
for _name in ("quantized_avg_pool", "quantized_conv2d", "quantized_max_pool", "quantized_relu_x"):
    export_lazily(_WRAPPERS, _name, f"nn.{_name}")
export_lazily(_WRAPPERS, "quantize_v2", "quantize", "quantization.quantize")
export_lazily("graphmill.v1._raw.quantization", "quantize_v2", "quantize_v2")
export_lazily("graphmill.v1._raw.quantization", "quantize_and_dequantize", "quantization.quantize_and_dequantize")
for _name in ("difference", "intersection", "size", "union"):
    export_lazily(
        "graphmill.v1._raw.sets", f"set_{_name}", f"sets.{_name}", f"sets.set_{_name}", f"contrib.metrics.set_{_name}"
    )
