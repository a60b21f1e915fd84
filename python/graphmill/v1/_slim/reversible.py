"""Reversible residual blocks (Gomez et al., 2017), and recompute_grad.

In TensorFlow both compute a function again for its gradient, to save memory. The compiler would merge the two
computations, so here they differentiate like any other ops.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._layers.layer import Layer
from graphmill.v1._slim.names import layers_export

Function = Callable[..., Any]


@layers_export("rev_block_lib")
class RevBlock(Layer):
    """Layers of `x1 += f(x2); x2 += g(x1)`. `f` and `g` are functions, or lists with one for each layer."""

    def __init__(
        self,
        f: Function | Sequence[Function],
        g: Function | Sequence[Function],
        num_layers: int = 1,
        f_side_input: Sequence[Any] | None = None,
        g_side_input: Sequence[Any] | None = None,
        use_efficient_backprop: bool = True,
        name: str = "revblock",
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self.num_layers = num_layers
        self._functions = {
            role: list(given) if isinstance(given, Sequence) else [given] * num_layers
            for role, given in (("f", f), ("g", g))
        }
        for role, functions in self._functions.items():
            if len(functions) != num_layers:
                raise ValueError(f"{role} has {len(functions)} functions, but num_layers is {num_layers}.")
        self._side_inputs = {"f": f_side_input, "g": g_side_input}
        self._templates: dict[tuple[int, str], Any] = {}

    def build(self, input_shape: Any) -> None:
        """Gives each function of each layer a variable scope."""
        self._templates = {
            (layer, role): tf.make_template(f"revlayer_{layer}/{role}", functions[layer], create_scope_now_=True)
            for layer in range(self.num_layers)
            for role, functions in self._functions.items()
        }

    def call(self, inputs: Any, forward: bool = True) -> tuple[Any, Any]:
        """Runs the layers on a pair of tensors, or undoes them."""
        first, second = inputs
        if forward:
            for layer in range(self.num_layers):
                first = first + self._residual(layer, "f", second)
                second = second + self._residual(layer, "g", first)
        else:
            for layer in reversed(range(self.num_layers)):
                second = second - self._residual(layer, "g", first)
                first = first - self._residual(layer, "f", second)
        return first, second

    def forward(self, x1: Any, x2: Any) -> Any:
        """Returns the block's two outputs."""
        return self([x1, x2])

    def backward(self, y1: Any, y2: Any) -> Any:
        """Returns the two inputs that give these outputs."""
        return self([y1, y2], forward=False)

    def _residual(self, layer: int, role: str, values: Any) -> Any:
        side_input = self._side_inputs[role]
        return self._templates[layer, role](values, *([side_input] if side_input else []))

    def _parts(self) -> list[Any]:
        return [variable for template in self._templates.values() for variable in template.global_variables]


@layers_export("rev_block_lib")
def rev_block(
    x1: Any,
    x2: Any,
    f: Function | Sequence[Function],
    g: Function | Sequence[Function],
    num_layers: int = 1,
    f_side_input: Sequence[Any] | None = None,
    g_side_input: Sequence[Any] | None = None,
    is_training: bool = True,
) -> Any:
    """Returns the two outputs of a new RevBlock."""
    reuse = tf.get_variable_scope().reuse
    return RevBlock(f, g, num_layers, f_side_input, g_side_input, is_training, _reuse=reuse).forward(x1, x2)


@layers_export("rev_block_lib")
def recompute_grad(fn: Function | None = None, use_data_dep: object = None, tupleize_grads: bool = False) -> Any:
    """A decorator that keeps a function's values and gradients. An argument `is_recomputing` is always False."""
    if fn is None:
        return recompute_grad
    keywords = {"is_recomputing": False} if "is_recomputing" in inspect.signature(fn).parameters else {}

    @functools.wraps(fn)
    def call_once(*args: Any, **kwargs: Any) -> Any:
        return fn(*args, **kwargs, **keywords)

    return call_once
