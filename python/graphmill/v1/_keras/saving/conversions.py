"""Rearranges the arrays of a file that Keras 1, or a cuDNN layer, laid out otherwise."""

from __future__ import annotations

from typing import Any

import numpy as np

# Keras 1 kept a kernel, a recurrent kernel and a bias for each gate. These are the gates' places in its order.
_GATES_OF_KERAS_1 = {"LSTM": (0, 2, 1, 3), "GRU": (0, 1, 2)}


def _from_cudnn(arrays: list[Any], gates: int) -> list[Any]:
    kernels = [
        np.hstack([part.reshape(part.shape[::-1]).T for part in np.hsplit(kernel, gates)]) for kernel in arrays[:2]
    ]
    biases = arrays[2].reshape(2, -1)
    return [*kernels, biases if gates == 3 else biases.sum(0)]


def converted(layer: Any, arrays: list[Any]) -> list[Any]:
    """Returns the arrays as the layer's weights are laid out."""
    kind, weights = type(layer).__name__, layer.weights
    if kind == "Bidirectional":
        half = len(arrays) // 2
        return converted(layer.forward_layer, arrays[:half]) + converted(layer.backward_layer, arrays[half:])
    if kind in _GATES_OF_KERAS_1:
        order = _GATES_OF_KERAS_1[kind]
        if len(arrays) == 3 * len(order):
            return [np.concatenate([arrays[3 * gate + role] for gate in order], -1) for role in range(3)]
        if len(arrays) == 3 and arrays[2].shape == (2 * len(order) * layer.units,):
            return _from_cudnn(arrays, len(order))
    if kind == "Conv1D" and arrays[0].ndim == 4 and arrays[0].shape[1] == 1:
        return [arrays[0][:, 0], *arrays[1:]]
    if kind == "Conv2D" and arrays[0].ndim == 4 and not weights[0].shape.is_compatible_with(arrays[0].shape):
        channels_last = arrays[0].transpose(2, 3, 1, 0)
        return [channels_last, *arrays[1:]] if weights[0].shape.is_compatible_with(channels_last.shape) else arrays
    return arrays
