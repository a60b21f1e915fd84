"""The layer that wraps a function."""

from __future__ import annotations

from typing import Any

from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.layer import Layer, map_shapes, parameters_of
from graphmill.v1._keras.saving.functions import describe_function, restore_function
from graphmill.v1._keras.serialization import get_custom_objects


@builtin_layer()
class Lambda(Layer):
    """Applies a function. `output_shape`, a tuple or a function of the input's shape, is needed only if ops hide it."""

    _CONFIG_ARGUMENTS = ("arguments",)
    _FUNCTIONS = (("function", "module"), ("output_shape", "output_shape_module"), ("mask", "mask_module"))

    def __init__(
        self, function: Any, output_shape: Any = None, mask: Any = None, arguments: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.function, self._output_shape, self.mask, self.arguments = function, output_shape, mask, arguments or {}

    def call(self, inputs: Any, mask: Any = None, training: Any = None) -> Any:
        """Returns what the function returns. It gets `mask` and `training` if it takes them."""
        offered = {key: value for key, value in (("mask", mask), ("training", training)) if value is not None}
        taken = {key: value for key, value in offered.items() if key in parameters_of(self.function)}
        return self.function(inputs, **{**taken, **self.arguments})

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Returns `mask`, or what it returns if it is a function."""
        return self.mask(inputs, mask) if callable(self.mask) else self.mask

    def compute_output_shape(self, input_shape: Any) -> Any:
        """Returns the shape of the output for an input of this shape."""
        if self._output_shape is None:
            return super().compute_output_shape(input_shape)
        if callable(self._output_shape):
            return self._output_shape(map_shapes(lambda shape: tuple(shape.as_list()), input_shape))
        return map_shapes(lambda shape: (None, *shape.as_list()), self._output_shape)

    def _claims_shapes(self) -> bool:
        return self._output_shape is not None

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal layer, with the functions' code."""
        config = super().get_config()
        for (key, module_key), function in zip(self._FUNCTIONS, (self.function, self._output_shape, self.mask)):
            if function is not None or key != "mask":
                config[key], config[f"{key}_type"], config[module_key] = describe_function(function)
        return config

    @classmethod
    def from_config(cls, config: Any) -> Any:
        """Makes a layer from the result of `get_config`. A custom object with the layer's name is its function."""
        config = dict(config)
        is_replaced = config["name"] in get_custom_objects()
        for key, module_key in cls._FUNCTIONS:
            kind, module = config.pop(f"{key}_type", "raw"), config.pop(module_key, None)
            if key == "output_shape" and is_replaced and kind != "raw":
                config[key], kind = None, "raw"  # The ops will tell.
            stand_in = config["name"] if key == "function" else f"{config['name']}_{key}"
            config[key] = restore_function(config.get(key), kind, module, stand_in)
        return cls(**config)
