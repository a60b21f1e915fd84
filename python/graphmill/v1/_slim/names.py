"""The many import paths under which programs find each part of slim."""

from __future__ import annotations

from typing import Callable, TypeVar

from graphmill.v1._exports import export_value, namespace

_Function = TypeVar("_Function", bound=Callable[..., object])

_LAYERS = "contrib.layers.python.layers"
_FRAMEWORK = "contrib.framework.python.ops"


def _export_into(spaces: list[str], aliases: tuple[str, ...]) -> Callable[[_Function], _Function]:
    def publish(function: _Function) -> _Function:
        names = aliases or (function.__name__,)
        export_value(function, *(f"{space}.{name}" for space in spaces for name in names))
        return function

    return publish


def layers_export(module: str, *names: str) -> Callable[[_Function], _Function]:
    """Publishes a function of one of tf.contrib.layers' modules, under `names` or else under its own."""
    return _export_into(["contrib.layers", "contrib.slim", _LAYERS, f"{_LAYERS}.{module}"], names)


def framework_export(module: str | None = None) -> Callable[[_Function], _Function]:
    """Publishes a function of tf.contrib.framework, which may also belong to one of its modules."""
    modules = [] if module is None else [f"{_FRAMEWORK}.{module}"]
    return _export_into(["contrib.framework", "contrib.slim", _FRAMEWORK, *modules], ())


for _module in ("initializers", "layers", "regularizers", "utils"):
    export_value(namespace(f"{_LAYERS}.{_module}"), f"contrib.slim.{_module}")
export_value(namespace("contrib.losses"), "contrib.slim.losses")
export_value(namespace("contrib.metrics"), "contrib.slim.metrics")
for _module in ("learning", "model_analyzer"):
    export_value(namespace(f"contrib.slim.{_module}"), f"contrib.slim.python.slim.{_module}")

# By package: the modules that slim's star imports let through, which some programs use.
_LEAKED_MODULES = {
    "framework": "dtypes ops tensor_shape",
    "ops": "array_ops clip_ops control_flow_ops embedding_ops init_ops math_ops nn nn_ops random_ops sparse_ops "
    "string_ops variable_scope variables",
    "training": "moving_averages",
    "util": "nest",
}
for _package, _modules in _LEAKED_MODULES.items():
    for _module in _modules.split():
        export_value(namespace(f"python.{_package}.{_module}"), f"contrib.slim.{_module}")
