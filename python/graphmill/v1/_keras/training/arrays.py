"""Checks a program's arrays against a model, and lists them as its functions take them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._keras.training import losses
from graphmill.v1._keras.training.steps import fed_inputs
from graphmill.v1._keras.training.targets import Target, for_each_output

_ELEMENTWISE_LOSSES = (losses.mean_squared_error, losses.binary_crossentropy, losses.categorical_crossentropy)


def _as_array(value: Any, rank: int | None) -> Any:
    if not hasattr(value, "shape") or hasattr(value, "to_numpy"):
        value = np.asarray(value)
    return np.asarray(value)[:, None] if len(value.shape) == 1 and rank not in (1, None) else value


def _listed(data: Any, names: Sequence[str], what: str) -> list[Any]:
    """Returns an entry for each name, from an array, a list of them, or a dict."""
    if isinstance(data, Mapping):
        if missing := [name for name in names if name not in data]:
            raise ValueError(f'No data provided for "{missing[0]}". Need data for each key in: {list(names)}.')
        return [data[name] for name in names]
    if data is None:
        data = []
    elif not isinstance(data, (list, tuple)) or (len(names) == 1 and len(data) and _is_one_array(data)):
        data = [data]
    if len(data) != len(names):
        raise ValueError(
            f"Error when checking model {what}: expected {len(names)} arrays, for {list(names)}, but got {len(data)}."
        )
    return list(data)


def _is_one_array(data: Sequence[Any]) -> bool:
    return np.isscalar(data[0]) or (isinstance(data[0], (list, tuple)) and (len(data) > 1 or np.ndim(data) < 3))


def _check_shape(array: Any, shape: Any, name: str, what: str) -> None:
    if shape.ndims is not None and not shape[1:].is_compatible_with(tuple(array.shape[1:])):
        needs_batch = shape[1:].is_compatible_with(tuple(array.shape))
        raise ValueError(
            f"Error when checking {what}: expected {name} to have shape {tuple(shape.as_list())}, but got an array "
            f"with shape {tuple(array.shape)}." + " For a single sample, add the batch axis: x[None]." * needs_batch
        )


def _target_array(target: Target, value: Any) -> Any:
    array = _as_array(value, 2 if target.has_own_loss else target.shape.ndims)
    target.admit_rank(len(array.shape))
    if target.loss_function is losses.sparse_categorical_crossentropy:
        return np.asarray(array)[..., None] if len(array.shape) + 1 == target.shape.ndims else array
    if target.loss_function is losses.categorical_crossentropy and array.shape[-1] == 1:
        raise ValueError(
            f"The target of {target.name} has shape {array.shape}, but categorical_crossentropy needs a column for "
            "each class. Convert class numbers with keras.utils.to_categorical, or use sparse_categorical_crossentropy."
        )
    if target.loss_function in _ELEMENTWISE_LOSSES and array.shape[-1] != 1:
        _check_shape(array, target.shape, target.name, "target")
    return array


def _weight_array(target: Target, values: Any, sample_weight: Any, class_weight: Any) -> Any:
    if sample_weight is not None:
        sample_weight = np.asarray(sample_weight)
        if sample_weight.ndim != target.weight.shape.ndims:
            raise ValueError(
                f"The sample_weight of {target.name} has shape {sample_weight.shape}. It takes one weight for each "
                "sample, or one for each step if the model is compiled with sample_weight_mode='temporal'."
            )
    if not isinstance(class_weight, Mapping) or not class_weight:
        return sample_weight
    if len(values.shape) > 2:
        raise ValueError("class_weight needs one class for each sample. For sequences, use sample_weight.")
    values = np.reshape(values, (len(values), -1))
    classes = (values.argmax(1) if values.shape[1] > 1 else values[:, 0]).tolist()
    if missing := set(classes) - set(class_weight):
        raise ValueError(f"class_weight must contain all classes in the data, but lacks {sorted(missing)}.")
    weights = np.array([class_weight[label] for label in classes])
    return weights if sample_weight is None else weights * sample_weight


def _weights_for_each(given: Any, names: Sequence[str], what: str) -> list[Any]:
    if isinstance(given, Mapping) and not set(given) & set(names):
        return [given] * len(names)  # Its keys are classes.
    is_one = isinstance(given, (list, tuple)) and len(names) == 1 and (len(given) != 1 or np.isscalar(given[0]))
    return [given] if is_one else for_each_output(given, names, what)


def input_arrays(model: Any, x: Any) -> list[Any]:
    """Returns an array for each input."""
    model._connect_to_data(x)
    inputs = fed_inputs(model)
    arrays = []
    for (name, tensor), value in zip(inputs, _listed(x, [name for name, _ in inputs], "input")):
        arrays.append(_as_array(value, tensor.shape.ndims))
        if model._topology is not None and isinstance(tensor, tf.Tensor):
            _check_shape(arrays[-1], tensor.shape, name, "input")
    return arrays


def training_arrays(model: Any, x: Any, y: Any, sample_weight: Any, class_weight: Any) -> list[Any]:
    """Returns the arrays of the inputs, the targets and the weights. Weights that were not given are None."""
    arrays = input_arrays(model, x)
    targets = model._steps.objective().targets
    names = [target.name for target in targets.each]
    given = _listed(y, [target.name for target in targets.fed], "target")
    values = {target: _target_array(target, value) for target, value in zip(targets.fed, given)}
    by_sample = _weights_for_each(sample_weight, names, "sample_weight")
    by_class = _weights_for_each(class_weight, names, "class_weight")
    weights = [
        _weight_array(target, values.get(target), *each) for target, *each in zip(targets.each, by_sample, by_class)
    ]
    return [*arrays, *values.values(), *weights]


def sample_count(arrays: Sequence[Any]) -> int | None:
    """Returns the length that all arrays share, or None if there are none."""
    lengths = [int(array.shape[0]) for array in arrays if array is not None]
    if len(set(lengths)) > 1:
        raise ValueError(f"All inputs, targets and weights need the same number of samples, but they have {lengths}.")
    return lengths[0] if lengths else None
