"""HParams: named settings that keep their types, and can be overridden from text."""

from __future__ import annotations

import json
import numbers
import re
from collections.abc import Mapping
from typing import Any

_ASSIGNMENT = re.compile(
    r"(?P<name>[a-zA-Z][\w.]*)(?:\[\s*(?P<index>\d+)\s*\])?\s*=\s*(?:(?P<one>[^,\[]*)|\[(?P<many>[^\]]*)\])(?:$|,\s*)"
)
_BOOLEANS = {"true": True, "True": True, "false": False, "False": False}


def _parse_one(name: str, kind: type, text: str) -> Any:
    try:
        if kind is bool:
            return _BOOLEANS[text] if text in _BOOLEANS else bool(int(text))
        return kind(text)
    except ValueError:
        raise ValueError(f"Could not parse hparam '{name}': {text!r} is not a value of type {kind.__name__}.") from None


def parse_values(values: str, type_map: Mapping[str, type], ignore_unknown: bool = False) -> dict[str, Any]:
    """Reads text such as "rate=0.1,sizes=[3,4]". An element, as in "sizes[1]=4", gives a dict from index to value."""
    parsed: dict[str, Any] = {}
    position = 0
    while position < len(values):
        match = _ASSIGNMENT.match(values, position)
        if match is None:
            raise ValueError(f"Malformed hyperparameter value: {values[position:]!r} does not start with name=value.")
        position = match.end()
        name, index, one, many = match.group("name", "index", "one", "many")
        if name not in type_map:
            if ignore_unknown:
                continue
            raise ValueError(f"Unknown hyperparameter type for {name}. The known ones are {sorted(type_map)}.")
        if index is None:
            holder, key = parsed, name
        elif many is not None:
            raise ValueError(f"Assignment of a list to a list index: {name}[{index}] takes one value.")
        else:
            holder, key = parsed.setdefault(name, {}), int(index)
        if not isinstance(holder, dict) or key in holder:
            raise ValueError(f"Multiple assignments to variable '{name}' in {values!r}.")
        if many is None:
            holder[key] = _parse_one(name, type_map[name], one)
        else:
            holder[key] = [_parse_one(name, type_map[name], text) for text in re.findall("[^ ,]+", many)]
    return parsed


def _converted(name: str, kind: type, value: Any) -> Any:
    """Returns `value` as a `kind`, unless that would change its meaning."""
    if kind is type(None):
        return value
    fits = issubclass(kind, bool) == isinstance(value, bool)
    for family in ((str, bytes), numbers.Integral, numbers.Number):
        if issubclass(kind, family):
            fits = fits and isinstance(value, family)
    if not fits:
        raise ValueError(f"Could not cast hparam '{name}' to its type, {kind.__name__}, from {value!r}.")
    return value if type(value) is kind else kind(value)


class HParams:
    """Hyperparameters as attributes. Each keeps the type of its first value, or is a list of that type."""

    def __init__(self, hparam_def: None = None, model_structure: Any = None, **kwargs: Any) -> None:
        if hparam_def is not None:
            raise TypeError("graphmill does not read HParamDef messages. Give keywords, as in HParams(**settings).")
        self._hparam_types: dict[str, tuple[type, bool]] = {}
        self._model_structure = model_structure
        for name, value in kwargs.items():
            self.add_hparam(name, value)

    def add_hparam(self, name: str, value: Any) -> None:
        """Adds a hyperparameter under a name that is free."""
        if getattr(self, name, None) is not None:
            raise ValueError(f"Hyperparameter name is reserved: {name}. Use set_hparam to change a value.")
        is_list = isinstance(value, (list, tuple))
        if is_list and not value:
            raise ValueError(f"Multi-valued hyperparameters cannot be empty: {name} has no element to give it a type.")
        self._hparam_types[name] = (type(value[0] if is_list else value), is_list)
        setattr(self, name, value)

    def _checked(self, name: str, value: Any) -> Any:
        kind, is_list = self._hparam_types[name]
        if isinstance(value, list) != is_list:
            rule = "Must pass a list" if is_list else "Must not pass a list"
            raise ValueError(f"{rule} for the hyperparameter {name}, but got {value!r}.")
        return [_converted(name, kind, item) for item in value] if is_list else _converted(name, kind, value)

    def set_hparam(self, name: str, value: Any) -> None:
        """Changes a hyperparameter to a value that fits its type."""
        setattr(self, name, self._checked(name, value))

    def del_hparam(self, name: str) -> None:
        """Removes a hyperparameter, if there is one of this name."""
        if hasattr(self, name):
            delattr(self, name)
            self._hparam_types.pop(name, None)

    def parse(self, values: str) -> HParams:
        """Overrides values from text such as "rate=0.1,sizes=[3,4]", and returns this object."""
        kinds = {name: kind for name, (kind, _) in self._hparam_types.items()}
        return self.override_from_dict(parse_values(values, kinds))

    def override_from_dict(self, values_dict: Mapping[str, Any]) -> HParams:
        """Overrides values, and returns this object."""
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    def set_from_map(self, values_map: Mapping[str, Any]) -> HParams:
        """The older name of `override_from_dict`."""
        return self.override_from_dict(values_map)

    def parse_json(self, values_json: str) -> HParams:
        """Overrides values from a JSON object, and returns this object."""
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, indent: int | None = None, separators: Any = None, sort_keys: bool = False) -> str:
        """Returns the values as a JSON object, leaving out functions."""
        data = {name: value for name, value in self.values().items() if not callable(value)}
        return json.dumps(data, indent=indent, separators=separators, sort_keys=sort_keys)

    def values(self) -> dict[str, Any]:
        """Returns the values by name."""
        return {name: getattr(self, name) for name in self._hparam_types}

    def get(self, key: str, default: Any = None) -> Any:
        """Returns a value, or `default` if there is none. A default must fit the value's type."""
        if key not in self._hparam_types:
            return default
        if default is not None:
            self._checked(key, default)
        return getattr(self, key)

    def set_model_structure(self, model_structure: Any) -> None:
        """Keeps a description of the model."""
        self._model_structure = model_structure

    def get_model_structure(self) -> Any:
        """Returns the description of the model."""
        return self._model_structure

    def __contains__(self, key: str) -> bool:
        return key in self._hparam_types

    def __str__(self) -> str:
        return ",".join(f"{name}={value}" for name, value in self.values().items())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({sorted(self.values().items())})"
