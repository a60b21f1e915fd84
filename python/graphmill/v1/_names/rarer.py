"""The names of rarely used functions and classes, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily

_NAMES = {
    "arrays.normalize": "linalg.normalize",
    "arrays.required_space_to_batch_paddings": "required_space_to_batch_paddings",
    "arrays.sparse_from_dense": "sparse.from_dense",
    "loss_scaling.DynamicLossScale": "train.experimental.DynamicLossScale",
    "loss_scaling.FixedLossScale": "train.experimental.FixedLossScale",
    "loss_scaling.LossScale": "train.experimental.LossScale",
    "loss_scaling.MixedPrecisionLossScaleOptimizer": "train.experimental.MixedPrecisionLossScaleOptimizer",
    "mapping.pfor": "python.ops.parallel_for.pfor python.ops.parallel_for.control_flow_ops.pfor",
    "mapping.vectorized_map": "vectorized_map python.ops.parallel_for.control_flow_ops.vectorized_map",
    "one_shard.CrossShardOptimizer": "tpu.CrossShardOptimizer contrib.tpu.CrossShardOptimizer "
    "contrib.tpu.python.tpu.tpu_optimizer.CrossShardOptimizer",
    "one_shard.cross_replica_sum": "tpu.cross_replica_sum contrib.tpu.cross_replica_sum "
    "contrib.tpu.python.ops.tpu_ops.cross_replica_sum",
    "optimizers.AdagradDAOptimizer": "train.AdagradDAOptimizer",
    "optimizers.ProximalAdagradOptimizer": "train.ProximalAdagradOptimizer",
    "optimizers.ProximalGradientDescentOptimizer": "train.ProximalGradientDescentOptimizer",
    "stateless_draws.stateless_categorical": "random.stateless_categorical",
    "stateless_draws.stateless_multinomial": "random.stateless_multinomial contrib.stateless.stateless_multinomial",
    "stateless_draws.stateless_normal": "random.stateless_normal contrib.stateless.stateless_random_normal",
    "stateless_draws.stateless_truncated_normal": "random.stateless_truncated_normal "
    "contrib.stateless.stateless_truncated_normal",
    "stateless_draws.stateless_uniform": "random.stateless_uniform contrib.stateless.stateless_random_uniform",
    "statistics.compute_average_loss": "nn.compute_average_loss",
    "statistics.cumulative_logsumexp": "math.cumulative_logsumexp",
    "statistics.histogram_fixed_width": "histogram_fixed_width",
    "statistics.histogram_fixed_width_bins": "histogram_fixed_width_bins",
    "statistics.scale_regularization_loss": "nn.scale_regularization_loss",
}

for _source, _names in _NAMES.items():
    _module, _attribute = _source.split(".")
    export_lazily(f"graphmill.v1._rarer.{_module}", _attribute, *_names.split())
export_lazily("graphmill.v1._slim.reversible", "recompute_grad", "recompute_grad")
for _name in ("extract_volume_patches", "guarantee_const", "timestamp"):  # Each is the function of one op.
    export_lazily("graphmill.v1._raw.wrappers", _name, _name)
