"""Turns layers, losses and the like into names and configs, and back. A name is only ever looked up, never imported."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import namespace
from graphmill.v1._keras.names import export_in, keras_export

_LOOKUPS = ("get", "serialize", "deserialize")
_custom_objects: dict[str, Any] = {}


@keras_export("utils")
def get_custom_objects() -> dict[str, Any]:
    """Returns the dict of the program's own classes and functions that configs may name."""
    return _custom_objects


@keras_export("utils", "custom_object_scope")
class CustomObjectScope:
    """Adds dicts of classes and functions to those that configs may name, within a `with` block."""

    def __init__(self, *args: Mapping[str, Any] | None) -> None:
        self.custom_objects = args

    def __enter__(self) -> CustomObjectScope:
        self._outer = dict(_custom_objects)
        for objects in self.custom_objects:
            _custom_objects.update(objects or {})
        return self

    def __exit__(self, *exception: object) -> None:
        _custom_objects.clear()
        _custom_objects.update(self._outer)


@keras_export("utils")
def serialize_keras_object(instance: Any) -> Any:
    """Returns an object's class name and config, or a function's name. Lists and dicts are searched for them."""
    if isinstance(instance, Mapping):
        return {key: serialize_keras_object(value) for key, value in instance.items()}
    if type(instance) in (list, tuple):
        return type(instance)(map(serialize_keras_object, instance))
    if hasattr(instance, "get_config") and not inspect.isclass(instance):
        return {"class_name": type(instance).__name__, "config": instance.get_config()}
    return getattr(instance, "__name__", instance) if callable(instance) else instance


@keras_export("utils")
def deserialize_keras_object(
    identifier: Any,
    module_objects: Mapping[str, Any] | None = None,
    custom_objects: Mapping[str, Any] | None = None,
    printable_module_name: str = "object",
) -> Any:
    """Returns what a name or the result of `serialize_keras_object` stands for."""
    if identifier is None:
        return None
    has_config = isinstance(identifier, Mapping) and {"class_name", "config"} <= set(identifier)
    name = identifier["class_name"] if has_config else identifier
    if not isinstance(name, str):
        raise ValueError(f"Could not interpret {printable_module_name} identifier: {identifier!r}.")
    with CustomObjectScope(custom_objects):
        found = _custom_objects.get(name, (module_objects or {}).get(name))
        if not callable(found):
            raise ValueError(
                f"Unknown {printable_module_name}: {name}. If it is your own, pass custom_objects={{{name!r}: ...}}."
            )
        if not has_config:
            return found() if inspect.isclass(found) else found
        config = identifier["config"]
        if not hasattr(found, "from_config"):
            return found(**config)
        config = dict(config) if isinstance(config, Mapping) else config
        if "custom_objects" in inspect.signature(found.from_config).parameters:
            return found.from_config(config, custom_objects=dict(_custom_objects))
        return found.from_config(config)


def as_json(value: Any) -> Any:
    """The `default` of `json.dumps` for configs."""
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, tf.TensorShape):
        return value.as_list()
    if isinstance(value, tf.Dimension):
        return value.value
    if isinstance(value, tf.DType):
        return value.name
    serialized = serialize_keras_object(value)
    if serialized is value:
        raise TypeError(f"Not JSON Serializable: {value!r}. A config holds only numbers, strings, lists and dicts.")
    return serialized


class Configured:
    """An object whose config is the attributes that are named like its constructor's arguments."""

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal object."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters if hasattr(self, name)}

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Any:
        """Makes an object from the result of `get_config`."""
        return cls(**config)


class Family:
    """Finds the members of a module, such as keras.losses, and gives it `get`, `serialize` and `deserialize`."""

    def __init__(self, module: str, kind: str, aliases: Mapping[str, Any] | None = None) -> None:
        self._module, self._kind, self._aliases = module, kind, dict(aliases or {})
        export_in(module, get=self.get, serialize=serialize_keras_object, deserialize=self.deserialize)

    def members(self) -> dict[str, Any]:
        """Returns what a name may stand for."""
        public = vars(namespace(f"keras.{self._module}"))
        return {
            name: value for name, value in public.items() if name not in _LOOKUPS and name[0] != "_"
        } | self._aliases

    def deserialize(self, config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
        """Returns the member that a name or a config stands for."""
        return deserialize_keras_object(config, self.members(), custom_objects, self._kind)

    def get(self, identifier: Any) -> Any:
        """Like `deserialize`, but returns a function or an object as it is."""
        if inspect.isclass(identifier):
            return identifier()
        return identifier if callable(identifier) else self.deserialize(identifier)
