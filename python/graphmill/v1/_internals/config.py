"""This machine's devices, and tf.config: the settings of sessions that are given no ConfigProto."""

from __future__ import annotations

from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._framework.session import Session

# None of these changes a result, so they are only remembered.
_settings = {"inter_op_threads": 0, "jit": False, "log_placement": False, "soft_placement": False}
_optimizer_options: dict[str, Any] = {}


class LocalDevice(NamedTuple):
    """A device, as device_lib lists it."""

    name: str
    device_type: str
    memory_limit: int
    physical_device_desc: str = ""


class Device(NamedTuple):
    """A device, as tf.config lists it."""

    name: str
    device_type: str


def _devices(device_type: str | None = None) -> list[Any]:
    with tf.Session(graph=tf.Graph()) as session:
        return [device for device in session.list_devices() if device_type in (None, device.device_type)]


def _short_name(device: Any) -> str:
    return str(device.name.rpartition("/")[2])


def list_local_devices(session_config: Any = None) -> list[LocalDevice]:
    """Returns the devices that a session can run on: this machine's processor."""
    return [LocalDevice(f"/{_short_name(one)}", one.device_type, one.memory_limit_bytes) for one in _devices()]


def list_physical_devices(device_type: str | None = None) -> list[Device]:
    """Returns this machine's devices, or those of one type, such as "GPU"."""
    return [Device(f"/physical_{_short_name(one)}", one.device_type) for one in _devices(device_type)]


def list_logical_devices(device_type: str | None = None) -> list[Device]:
    """Returns the devices under the names that a session gives them."""
    return [Device(one.name, one.device_type) for one in _devices(device_type)]


def list_device_names() -> list[str]:
    """Returns the names that a session gives the devices."""
    return [one.name for one in _devices()]


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Checks a choice of devices. It must keep the processor, since there is no other."""
    chosen = [devices] if isinstance(devices, Device) else list(devices)
    if chosen != list_physical_devices(device_type):
        raise ValueError(f"The visible devices can only be {list_physical_devices(device_type)}, not {chosen}.")


def set_memory_growth(device: Device, enable: bool) -> None:
    """Raises ValueError, since only a GPU has this setting. Programs call it for each GPU that is listed."""
    raise ValueError(f"Only a GPU's memory can be set to grow, and {device!r} is none.")


def get_intra_op_parallelism_threads() -> int:
    """Returns how many threads a session uses. 0 is one for each core."""
    return Session._default_threads


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """Sets how many threads later sessions use. 0 is one for each core."""
    Session._default_threads = max(num_threads, 0)


def get_inter_op_parallelism_threads() -> int:
    """Returns what `set_inter_op_parallelism_threads` was given."""
    return _settings["inter_op_threads"]


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """Records a number. A session has one team of threads, whose size is the intra-op setting."""
    _settings["inter_op_threads"] = num_threads


def get_soft_device_placement() -> bool:
    """Returns what `set_soft_device_placement` was given."""
    return bool(_settings["soft_placement"])


def set_soft_device_placement(enabled: bool) -> None:
    """Records a choice. Every op runs on the processor, whichever device it names."""
    _settings["soft_placement"] = enabled


def get_jit() -> bool:
    """Returns what `set_jit` was given."""
    return bool(_settings["jit"])


def set_jit(enabled: bool) -> None:
    """Records a choice. Every graph is compiled."""
    _settings["jit"] = enabled


def get_log_device_placement() -> bool:
    """Returns what `set_log_device_placement` was given."""
    return bool(_settings["log_placement"])


def set_log_device_placement(enabled: bool) -> None:
    """Records a choice. There is no placement to log, since every op runs on the processor."""
    _settings["log_placement"] = enabled


def get_experimental_options() -> dict[str, Any]:
    """Returns what `set_experimental_options` was given."""
    return dict(_optimizer_options)


def set_experimental_options(options: dict[str, Any]) -> None:
    """Records choices among TensorFlow's graph rewrites, none of which graphmill uses."""
    _optimizer_options.update(options)
