"""What an exported model answers with."""

from __future__ import annotations

import abc
from collections.abc import Mapping
from typing import Any

from graphmill import v1 as tf

DEFAULT_SIGNATURE = "serving_default"


class ExportOutput(abc.ABC):
    """The outputs of one signature of a SavedModel."""

    @abc.abstractmethod
    def as_signature_def(self, receiver_tensors: Mapping[str, Any]) -> Any:
        """Returns the SignatureDef from these inputs. Raises ValueError if it cannot take them."""


def _only_input(receiver_tensors: Mapping[str, Any]) -> Any:
    if len(receiver_tensors) != 1:
        raise ValueError(f"This signature takes one string tensor of Examples, but the inputs are {receiver_tensors}.")
    return next(iter(receiver_tensors.values()))


def _is_float(tensor: Any) -> bool:
    return isinstance(tensor, tf.Tensor) and tensor.dtype.is_floating


class ClassificationOutput(ExportOutput):
    """The scores of classes, their names as strings, or both."""

    def __init__(self, scores: Any = None, classes: Any = None) -> None:
        if scores is None and classes is None:
            raise ValueError("A ClassificationOutput needs scores or classes.")
        if scores is not None and not _is_float(scores):
            raise ValueError(f"Classification scores must be a float Tensor, but are {scores!r}.")
        if classes is not None and not (isinstance(classes, tf.Tensor) and classes.dtype == tf.string):
            raise ValueError(f"Classification classes must be a string Tensor, but are {classes!r}. Use tf.as_string.")
        self.scores = scores
        self.classes = classes

    def as_signature_def(self, receiver_tensors: Mapping[str, Any]) -> Any:
        """Returns the signature of a classification."""
        return tf.saved_model.classification_signature_def(_only_input(receiver_tensors), self.classes, self.scores)


class RegressionOutput(ExportOutput):
    """One float for each example."""

    def __init__(self, value: Any) -> None:
        if not _is_float(value):
            raise ValueError(f"A regression's value must be a float Tensor, but is {value!r}.")
        self.value = value

    def as_signature_def(self, receiver_tensors: Mapping[str, Any]) -> Any:
        """Returns the signature of a regression."""
        return tf.saved_model.regression_signature_def(_only_input(receiver_tensors), self.value)


class PredictOutput(ExportOutput):
    """Any tensors by name. A lone tensor is named "output"."""

    def __init__(self, outputs: Any) -> None:
        named = outputs if isinstance(outputs, dict) else {"output": outputs}
        self.outputs = {"/".join(key) if isinstance(key, tuple) else key: value for key, value in named.items()}
        for key, value in self.outputs.items():
            if not isinstance(key, str) or not isinstance(value, (tf.Tensor, tf.SparseTensor, tf.Variable)):
                raise ValueError(f"A PredictOutput maps strings to Tensors, but got {key!r}: {value!r}.")

    def as_signature_def(self, receiver_tensors: Mapping[str, Any]) -> Any:
        """Returns the signature of a prediction."""
        return tf.saved_model.predict_signature_def(receiver_tensors, self.outputs)


def completed_outputs(outputs: Any, predictions: Any) -> dict[str, ExportOutput]:
    """Returns a model's export outputs with a default among them: the only one, or else its predictions."""
    if outputs is None:
        return {DEFAULT_SIGNATURE: PredictOutput(predictions)}
    if not isinstance(outputs, dict) or not all(isinstance(output, ExportOutput) for output in outputs.values()):
        raise TypeError(f"export_outputs must be a dict of names to ExportOutputs, but is {outputs!r}.")
    if len(outputs) == 1:
        return {**outputs, DEFAULT_SIGNATURE: next(iter(outputs.values()))}
    if outputs and DEFAULT_SIGNATURE not in outputs:
        raise ValueError(f"One of several export_outputs must be named '{DEFAULT_SIGNATURE}': {sorted(outputs)}.")
    return outputs
