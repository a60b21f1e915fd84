"""The layers that stand for what no layer made: a model's inputs, and TensorFlow's ops between layers."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._keras.backend.creation import placeholder
from graphmill.v1._keras.backend.settings import floatx, get_uid
from graphmill.v1._keras.engine.calls import Node
from graphmill.v1._keras.engine.layer import Layer
from graphmill.v1._keras.names import keras_export

_CONTROL_FLOW = ("Enter", "Exit", "Merge", "NextIteration", "Switch")


@keras_export("layers")
class InputLayer(Layer):
    """The start of a model: a new placeholder, or a tensor that exists."""

    def __init__(
        self,
        input_shape: Any = None,
        batch_size: int | None = None,
        dtype: Any = None,
        input_tensor: Any = None,
        sparse: bool = False,
        name: str | None = None,
        batch_input_shape: Any = None,
        input_dtype: Any = None,
    ) -> None:
        if input_tensor is not None:
            input_tensor = input_tensor if sparse else tf.convert_to_tensor(input_tensor)
        dtype = dtype or input_dtype or (floatx() if input_tensor is None else input_tensor.dtype)
        name = name or f"input_{get_uid('input')}"
        shapes = {"input_shape": input_shape, "batch_size": batch_size, "batch_input_shape": batch_input_shape}
        super().__init__(False, name, dtype, **shapes)
        self.sparse, self.built = sparse, True
        self.is_placeholder = input_tensor is None or getattr(input_tensor.op, "type", "") == "Placeholder"
        if input_tensor is None:
            if self._batch_input_shape is None:
                raise ValueError("An Input needs a `shape`, which leaves out the batch axis, or else a `tensor`.")
            input_tensor = placeholder(self._batch_input_shape, dtype=dtype, sparse=sparse, name=name)
        elif input_tensor.shape.ndims is not None:
            self._batch_input_shape = input_tensor.shape.as_list()
        Node(self, input_tensor).finish(input_tensor)

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes a placeholder like this input."""
        config = super().get_config()
        del config["trainable"]
        return {**config, "sparse": self.sparse}


@export("keras.Input", "keras.layers.Input")
def Input(
    shape: Any = None,
    batch_size: int | None = None,
    name: str | None = None,
    dtype: Any = None,
    sparse: bool = False,
    tensor: Any = None,
    batch_shape: Any = None,
) -> Any:
    """Returns the tensor at which a model starts. `shape` leaves out the batch axis."""
    return InputLayer(shape, batch_size, dtype, tensor, sparse, name, batch_shape).output


class TensorFlowOpLayer(Layer):
    """One op that a program applied to a layer's output. Calling the layer repeats the op on other tensors."""

    def __init__(self, op: Any) -> None:
        if op.type in _CONTROL_FLOW:
            raise ValueError(
                f"'{op.name}' belongs to a tf.cond or tf.while_loop between the layers of a model. Put that code "
                "in a keras.layers.Lambda."
            )
        super().__init__(name=f"tf_op_layer_{op.name}")
        self._op, self.built = op, True
        Node(self, list(op.inputs)).finish(list(op.outputs))

    def call(self, inputs: Any) -> Any:
        """Returns the outputs of a copy of the op."""
        attributes = dict(self._op.node_def.attr)
        types = [output.dtype for output in self._op.outputs]
        return list(get_default_graph().create_op(self._op.type, inputs, types, attrs=attributes).outputs)

    def get_config(self) -> dict[str, Any]:
        """Raises TypeError."""
        raise TypeError(
            f"The model applies the op '{self._op.name}' outside any layer, and a config cannot describe that. Put "
            "it in a keras.layers.Lambda, or save only the weights."
        )
