"""Signatures, which name a model's inputs and outputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, TypeVar

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.proto_functions import prepend_name_scope
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._protos import messages
from graphmill.v1._saved_model import constants

_Published = TypeVar("_Published", bound=Callable[..., Any])

_SPARSE_PARTS = ("indices", "values", "dense_shape")


def export_in(module: str) -> Callable[[_Published], _Published]:
    """Returns a decorator that publishes a function both in tf.saved_model and in one of its modules."""
    return lambda f: export(f"saved_model.{f.__name__}", f"saved_model.{module}.{f.__name__}")(f)


@export_in("utils")
def build_tensor_info(tensor: Any) -> Any:
    """Returns the TensorInfo of a tensor, a sparse tensor or a variable."""
    info = messages.TensorInfo(dtype=tensor.dtype.as_datatype_enum, tensor_shape=tensor.get_shape().as_proto())
    if isinstance(tensor, SparseTensor):
        for part in _SPARSE_PARTS:
            setattr(info.coo_sparse, f"{part}_tensor_name", getattr(tensor, part).name)
    else:
        info.name = tensor.name
    return info


@export_in("utils")
def get_tensor_from_tensor_info(tensor_info: Any, graph: Graph | None = None, import_scope: str | None = None) -> Any:
    """Returns the tensor or sparse tensor that a TensorInfo names."""

    def find(name: str) -> Tensor:
        return (graph or get_default_graph()).get_tensor_by_name(prepend_name_scope(name, import_scope))

    encoding = tensor_info.WhichOneof("encoding")
    if encoding is None:
        raise ValueError("This TensorInfo names no tensor.")
    if encoding == "name":
        return find(tensor_info.name)
    return SparseTensor(*(find(getattr(tensor_info.coo_sparse, f"{part}_tensor_name")) for part in _SPARSE_PARTS))


@export_in("signature_def_utils")
def build_signature_def(
    inputs: Mapping[str, Any] | None = None, outputs: Mapping[str, Any] | None = None, method_name: str | None = None
) -> Any:
    """Returns a SignatureDef of inputs and outputs that are given as TensorInfos."""
    signature = messages.SignatureDef(method_name=method_name)
    for field, infos in ((signature.inputs, inputs), (signature.outputs, outputs)):
        for key, info in (infos or {}).items():
            field[key].CopyFrom(info)
    return signature


def _signature_of(inputs: Mapping[str, Any], outputs: Mapping[str, Any], method_name: str) -> Any:
    infos = ({key: build_tensor_info(tensor) for key, tensor in side.items()} for side in (inputs, outputs))
    return build_signature_def(next(infos), next(infos), method_name)


def _require(tensor: Any, dtype: dtypes.DType, role: str) -> None:
    if not isinstance(tensor, Tensor) or tensor.dtype.base_dtype != dtype:
        raise ValueError(f"{role} must be a {dtype.name} Tensor, but got {tensor!r}.")


@export_in("signature_def_utils")
def predict_signature_def(inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Any:
    """Returns the SignatureDef of a prediction from any tensors to any others."""
    if not inputs or not outputs:
        raise ValueError("A prediction needs at least one input and one output.")
    return _signature_of(inputs, outputs, constants.PREDICT_METHOD_NAME)


@export_in("signature_def_utils")
def regression_signature_def(examples: Tensor, predictions: Tensor) -> Any:
    """Returns the SignatureDef of a regression from serialized Examples."""
    _require(examples, dtypes.string, "Regression examples")
    _require(predictions, dtypes.float32, "Regression predictions")
    inputs, outputs = {constants.REGRESS_INPUTS: examples}, {constants.REGRESS_OUTPUTS: predictions}
    return _signature_of(inputs, outputs, constants.REGRESS_METHOD_NAME)


@export_in("signature_def_utils")
def classification_signature_def(examples: Tensor, classes: Tensor | None, scores: Tensor | None) -> Any:
    """Returns the SignatureDef of a classification of serialized Examples, with its classes, its scores or both."""
    _require(examples, dtypes.string, "Classification examples")
    if classes is None and scores is None:
        raise ValueError("A classification needs classes or scores.")
    outputs = {}
    if classes is not None:
        _require(classes, dtypes.string, "Classification classes")
        outputs[constants.CLASSIFY_OUTPUT_CLASSES] = classes
    if scores is not None:
        _require(scores, dtypes.float32, "Classification scores")
        outputs[constants.CLASSIFY_OUTPUT_SCORES] = scores
    return _signature_of({constants.CLASSIFY_INPUTS: examples}, outputs, constants.CLASSIFY_METHOD_NAME)


@export_in("signature_def_utils")
def is_valid_signature(signature_def: Any) -> bool:
    """Returns whether it is a classification, regression or prediction with the inputs and outputs of one."""
    if signature_def is None:
        return False
    inputs, outputs = (
        {key: info.dtype for key, info in side.items()} for side in (signature_def.inputs, signature_def.outputs)
    )
    text, number = dtypes.string.as_datatype_enum, dtypes.float32.as_datatype_enum
    if signature_def.method_name == constants.REGRESS_METHOD_NAME:
        return inputs == {constants.REGRESS_INPUTS: text} and outputs == {constants.REGRESS_OUTPUTS: number}
    if signature_def.method_name == constants.CLASSIFY_METHOD_NAME:
        allowed = {constants.CLASSIFY_OUTPUT_CLASSES: text, constants.CLASSIFY_OUTPUT_SCORES: number}
        return inputs == {constants.CLASSIFY_INPUTS: text} and bool(outputs) and outputs.items() <= allowed.items()
    return signature_def.method_name == constants.PREDICT_METHOD_NAME and bool(inputs and outputs)
