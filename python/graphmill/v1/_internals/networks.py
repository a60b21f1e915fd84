"""The private helpers that programs import to write their own cells, losses and optimizers."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._ops.nn_sampled_losses import logits_and_targets
from graphmill.v1._rnn.cell import assert_like_rnncell, linear
from graphmill.v1._rnn.steps import hold_finished
from graphmill.v1._train.moving_averages import assign_moving_average

BIAS_NAME = "bias"
WEIGHTS_NAME = "kernel"


class Linear:
    """Makes the variables "kernel" and "bias" for inputs like `args`. Each call joins its inputs and maps them."""

    def __init__(
        self,
        args: Any,
        output_size: int,
        build_bias: bool,
        bias_initializer: Any = None,
        kernel_initializer: Any = None,
    ) -> None:
        self._scope = tf.get_variable_scope()
        self._settings = (output_size, build_bias, bias_initializer, kernel_initializer)
        linear(args, *self._settings)

    def __call__(self, args: Any) -> Any:
        """Returns the map of these inputs."""
        with tf.variable_scope(self._scope, reuse=True, auxiliary_name_scope=False):
            return linear(args, *self._settings)


def is_like_cell(cell: Any) -> bool:
    """Returns whether an object can serve as an RNN cell."""
    try:
        assert_like_rnncell("cell", cell)
    except TypeError:
        return False
    return True


def state_size_with_prefix(state_size: Any, prefix: list[Any] | None = None) -> list[Any]:
    """Returns a state's extents after some others, such as the batch's."""
    return [*(prefix or []), *tf.TensorShape(state_size).as_list()]


def concat_sizes(prefix: Any, suffix: Any, static: bool = False) -> Any:
    """Joins two sizes, each a number, a shape or a tensor, into a tensor or else a static list."""
    parts = [
        tf.reshape(size if tf.is_tensor(size) else tf.constant(tf.TensorShape(size).as_list(), tf.int32), [-1])
        for size in (prefix, suffix)
    ]
    if not static:
        return tf.concat(parts, 0)
    values = [tf.get_static_value(part) for part in parts]
    return [
        extent for part, value in zip(parts, values) for extent in ([None] * part.shape[0] if value is None else value)
    ]


def infer_state_dtype(explicit_dtype: Any, state: Any) -> Any:
    """Returns the given dtype, or else the one that all parts of a state have."""
    if explicit_dtype is not None:
        return explicit_dtype
    found = {part.dtype for part in tf.nest.flatten(state)}
    if len(found) != 1:
        raise ValueError(f"The state must have one dtype, but has {sorted(dtype.name for dtype in found)}.")
    return found.pop()


def rnn_step(
    time: Any,
    sequence_length: Any,
    min_sequence_length: Any,
    max_sequence_length: Any,
    zero_output: Any,
    state: Any,
    call_cell: Callable[[], Any],
    state_size: Any,
    skip_conditionals: bool = False,
) -> Any:
    """Takes one step of a cell. A sequence that has ended gives `zero_output` and keeps its state."""
    output, new_state = call_cell()
    finished = time >= sequence_length
    return hold_finished(finished, zero_output, output), hold_finished(finished, state, new_state)


def compute_sampled_logits(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    subtract_log_q: bool = True,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str | None = None,
    seed: int | None = None,
) -> Any:
    """Returns the logits and the targets on which `nce_loss` and `sampled_softmax_loss` rest."""
    problem = weights, biases, labels, inputs, num_sampled, num_classes, num_true, sampled_values
    with tf.name_scope(name, "compute_sampled_logits", [labels, inputs]):
        return logits_and_targets(*problem, remove_accidental_hits, partition_strategy, seed, subtract_log_q)


def sum_rows(x: Any) -> Any:
    """Returns the sum of each row of a matrix."""
    return tf.reduce_sum(x, 1)


def hessian_vector_product(ys: Any, xs: list[Any], v: list[Any]) -> Any:
    """Returns the Hessian of `ys` by `xs` times `v`, without forming the Hessian."""
    if len(xs) != len(v):
        raise ValueError(f"xs and v must be equally long, but have {len(xs)} and {len(v)} items.")
    pairs = zip(tf.gradients(ys, xs), v)
    return tf.gradients([tf.multiply(slope, tf.stop_gradient(part)) for slope, part in pairs if slope is not None], xs)


def weighted_moving_average(
    value: Any, decay: Any, weight: Any, truediv: bool = True, collections: Any = None, name: str | None = None
) -> Any:
    """Updates the moving averages of `value * weight` and of `weight`, and returns their ratio."""
    with tf.variable_scope(name, "WeightedMovingAvg", [value, weight, decay]):
        averages = []
        for key, term in (("value_x_weight", value * weight), ("weight", weight)):
            average = tf.get_variable(
                key, term.shape, term.dtype.base_dtype, tf.zeros_initializer(), trainable=False, collections=collections
            )
            averages.append(assign_moving_average(average, term, decay, zero_debias=False))
        return (tf.truediv if truediv else tf.divide)(*averages)
