"""Device names. A graph records them, and a Session's plan decides where each op runs."""

from __future__ import annotations

import functools
from typing import Any

from graphmill.v1._exports import export

_FIELDS = ("job", "replica", "task", "device_type", "device_index")


@export("DeviceSpec")
class DeviceSpec:
    """A device's name in parts, any of which may be left open: /job:ps/replica:0/task:1/device:GPU:0."""

    def __init__(
        self,
        job: str | None = None,
        replica: int | None = None,
        task: int | None = None,
        device_type: str | None = None,
        device_index: int | None = None,
    ) -> None:
        self.job = job
        self.replica = replica
        self.task = task
        self.device_type = device_type.upper() if device_type in ("cpu", "gpu") else device_type
        self.device_index = device_index

    @classmethod
    def from_string(cls, spec: str) -> DeviceSpec:
        """Returns the DeviceSpec for a name."""
        return cls().parse_from_string(spec)

    def parse_from_string(self, spec: str) -> DeviceSpec:
        """Takes all its parts from a name, and returns itself."""
        self.job = self.replica = self.task = self.device_type = self.device_index = None
        for part in filter(None, spec.split("/")):
            key, *values = part.split(":")
            if key == "job" and len(values) == 1:
                self.job = values[0]
            elif key in ("replica", "task") and len(values) == 1:
                setattr(self, key, _parse_index(values[0], spec))
            elif key.upper() in ("CPU", "GPU") and len(values) <= 1:
                self._set_device(key.upper(), values, spec)
            elif key == "device" and len(values) in (1, 2):
                self._set_device(values[0], values[1:], spec)
            else:
                raise ValueError(f"Cannot read '{part}' in the device name '{spec}'. Write it as in '/job:ps/cpu:0'.")
        return self

    def merge_from(self, dev: DeviceSpec) -> None:
        """Takes over every part that `dev` states."""
        for field in _FIELDS:
            if getattr(dev, field) is not None:
                setattr(self, field, getattr(dev, field))

    def make_merged_spec(self, dev: DeviceSpec) -> DeviceSpec:
        """Returns a copy with every part that `dev` states taken over."""
        merged = self.replace()
        merged.merge_from(dev)
        return merged

    def replace(self, **kwargs: Any) -> DeviceSpec:
        """Returns a copy with some parts changed."""
        return DeviceSpec(**{**{field: getattr(self, field) for field in _FIELDS}, **kwargs})

    def to_string(self) -> str:
        """Returns the name in its standard form."""
        name = "".join(f"/{field}:{getattr(self, field)}" for field in _FIELDS[:3] if getattr(self, field) is not None)
        if self.device_type is None:
            return name
        return f"{name}/device:{self.device_type}:{'*' if self.device_index is None else self.device_index}"

    def _set_device(self, device_type: str, index: list[str], spec: str) -> None:
        if self.device_type is not None:
            raise ValueError(f"The device name '{spec}' names two devices.")
        self.device_type = device_type.upper() if device_type in ("cpu", "gpu") else device_type
        self.device_index = _parse_index(index[0], spec) if index else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeviceSpec) and self.to_string() == other.to_string()

    def __hash__(self) -> int:
        return hash(self.to_string())


def _parse_index(index: str, spec: str) -> int | None:
    if index != "*" and not index.isdecimal():
        raise ValueError(f"'{index}' in the device name '{spec}' should be a number.")
    return None if index == "*" else int(index)


def device_name(device: Any) -> str:
    """Returns the name for a string, a DeviceSpec or None."""
    if isinstance(device, DeviceSpec):
        return device.to_string()
    if device is not None and not isinstance(device, str):
        raise TypeError(f"A device is a string such as '/cpu:0' or a DeviceSpec, but got {device!r}.")
    return device or ""


def canonical_name(device: Any) -> str:
    """Returns the standard form of a device's name."""
    return merge_devices("", device_name(device))


@functools.lru_cache(maxsize=256)
def merge_devices(outer: str, inner: str) -> str:
    """Returns the name with the parts of `inner`, and those of `outer` that it leaves open."""
    return DeviceSpec.from_string(outer).make_merged_spec(DeviceSpec.from_string(inner)).to_string()
