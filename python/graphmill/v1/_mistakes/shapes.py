"""Fixes for tensors whose shape does not suit a layer or a loss."""

from __future__ import annotations

from typing import Any

from graphmill.v1._mistakes.names import name_of
from graphmill.v1._mistakes.wording import fix


def fit_rank(tensor: Any, rank: int) -> str:
    """Returns the fix for an input that needs `rank` axes, of which the last has a known size."""
    name, found = name_of(tensor, "inputs"), tensor.shape.ndims
    if found is None or found == rank:
        return fix("declare the sizes that you know", f"{name}.set_shape([{'None, ' * (rank - 1)}depth])")
    if found == rank - 1:
        return fix(
            "add the axis that it lacks",
            f"tf.expand_dims({name}, -1)  # for one feature or channel",
            f"tf.expand_dims({name}, 0)  # for a batch of one",
        )
    if found == rank + 1 and 1 in (sizes := tensor.shape.as_list()):
        return fix("remove the extra axis", f"tf.squeeze({name}, {sizes.index(1)})")
    return fix(f"reshape it to {rank} axes, with the batch first", f"tf.reshape({name}, [-1{', size' * (rank - 1)}])")


def fit_input(spec: Any, tensor: Any) -> str:
    """Returns the fix for an input that does not meet its InputSpec."""
    rank = tensor.shape.ndims
    if spec.dtype is not None and tensor.dtype.base_dtype != spec.dtype:
        return fix("cast it", f"tf.cast({name_of(tensor, 'inputs')}, tf.{getattr(spec.dtype, 'name', spec.dtype)})")
    if spec.ndim is not None and rank != spec.ndim:
        return fit_rank(tensor, spec.ndim)
    if spec.min_ndim is not None and (rank is None or rank < spec.min_ndim):
        return fit_rank(tensor, spec.min_ndim)
    if spec.max_ndim is not None and (rank is None or rank > spec.max_ndim):
        return fit_rank(tensor, spec.max_ndim)
    return fix(
        "a layer's weights are made for the first input that it gets, so make a new layer for inputs of another size",
        "[make_layer() for _ in range(n)]  # not [layer] * n",
    )


def fit_labels(labels: Any, logits: Any) -> str:
    """Returns the fix for labels that must have the shape of the logits."""
    name = name_of(labels, "labels")
    width = logits.shape[-1].value if logits.shape.ndims else None
    if width != 1 and labels.shape.is_compatible_with(logits.shape[:-1]):
        return fix("turn class numbers into rows", f"tf.one_hot(tf.cast({name}, tf.int32), {width or 'classes'})")
    return fix(
        "give the last layer one unit for each label of an example, or reshape the labels",
        f"tf.reshape({name}, tf.shape({name_of(logits, 'logits')}))",
    )
