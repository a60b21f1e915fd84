"""This machine's devices, and tf.config: the settings of sessions that are given no ConfigProto."""

from __future__ import annotations

from typing import Any, NamedTuple

from graphmill import _gpus
from graphmill.v1._framework.session_options import default_options

# None of these changes a result, so they are only remembered.
_settings = {"inter_op_threads": 0, "jit": False}
_optimizer_options: dict[str, Any] = {}
_growing_memory: dict[Device, bool] = {}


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


def _of_type(devices: list[Device], device_type: str | None) -> list[Device]:
    return [device for device in devices if device_type in (None, device.device_type)]


def _physical_devices() -> dict[Device, int | None]:
    """Gives each GPU with its ordinal."""
    gpus = {Device(f"/physical_device:GPU:{gpu.ordinal}", "GPU"): gpu.ordinal for gpu in _gpus.physical_gpus()}
    return {Device("/physical_device:CPU:0", "CPU"): None, **gpus}


def list_local_devices(session_config: Any = None) -> list[LocalDevice]:
    """Returns the devices that a session runs on: this machine's processor, and at most one GPU."""
    gpu = _gpus.gpu_for(session_config)
    details = {"CPU": ""}
    if gpu is not None:
        details["GPU"] = f"device: {gpu.ordinal}, name: {gpu.name}, compute capability: {gpu.capability / 10}"
    return [
        LocalDevice(f"/device:{kind}:0", kind, memory, details[kind]) for _, kind, memory in _gpus.devices_beside(gpu)
    ]


def list_physical_devices(device_type: str | None = None) -> list[Device]:
    """Returns the devices that sessions can choose from, or those of one type, such as "GPU"."""
    return _of_type(list(_physical_devices()), device_type)


def list_logical_devices(device_type: str | None = None) -> list[Device]:
    """Returns the devices of a session, under the names that it gives them."""
    return _of_type([Device(name, kind) for name, kind, _ in _gpus.devices_beside(_gpus.gpu_for(None))], device_type)


def list_device_names() -> list[str]:
    """Returns the names that a session gives its devices."""
    return [device.name for device in list_logical_devices()]


def get_visible_devices(device_type: str | None = None) -> list[Device]:
    """Returns the physical devices that `set_visible_devices` has left."""
    chosen = _gpus.chosen_ordinals
    visible = [
        device for device, ordinal in _physical_devices().items() if chosen is None or ordinal in (None, *chosen)
    ]
    return _of_type(visible, device_type)


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Chooses among the physical devices. Later sessions take the first GPU that is left. The processor must stay."""
    chosen = [devices] if isinstance(devices, Device) else list(devices)
    known = _physical_devices()
    needed = _of_type(list_physical_devices("CPU"), device_type)
    if not set(needed) <= set(chosen) <= set(list_physical_devices(device_type)):
        raise ValueError(f"Choose among {list_physical_devices(device_type)}, and keep {needed}, but got {chosen}.")
    if device_type in (None, "GPU"):
        _gpus.chosen_ordinals = [ordinal for device in chosen if (ordinal := known[device]) is not None]


def get_memory_growth(device: Device) -> bool | None:
    """Returns what `set_memory_growth` was given."""
    return _growing_memory.get(device)


def set_memory_growth(device: Device, enable: bool) -> None:
    """Records a choice for a GPU. Its memory is always taken as it is needed."""
    if device not in list_physical_devices("GPU"):
        raise ValueError(f"Only a GPU's memory can be set to grow, and {device!r} is none.")
    _growing_memory[device] = enable


def get_intra_op_parallelism_threads() -> int:
    """Returns how many threads a session uses. 0 is one for each core."""
    return default_options.threads


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """Sets how many threads later sessions use. 0 is one for each core."""
    default_options.threads = max(num_threads, 0)


def get_inter_op_parallelism_threads() -> int:
    """Returns what `set_inter_op_parallelism_threads` was given."""
    return _settings["inter_op_threads"]


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """Records a number. A session has one team of threads, whose size is the intra-op setting."""
    _settings["inter_op_threads"] = num_threads


def get_soft_device_placement() -> bool:
    """Returns what `set_soft_device_placement` was given."""
    return default_options.allows_soft_placement


def set_soft_device_placement(enabled: bool) -> None:
    """Sets whether an op that asks for a GPU which is not there may run on the one that is."""
    default_options.allows_soft_placement = bool(enabled)


def get_jit() -> bool:
    """Returns what `set_jit` was given."""
    return bool(_settings["jit"])


def set_jit(enabled: bool) -> None:
    """Records a choice. Every graph is compiled."""
    _settings["jit"] = enabled


def get_log_device_placement() -> bool:
    """Returns what `set_log_device_placement` was given."""
    return default_options.logs_placement


def set_log_device_placement(enabled: bool) -> None:
    """Sets whether later sessions print where each op runs."""
    default_options.logs_placement = bool(enabled)


def get_experimental_options() -> dict[str, Any]:
    """Returns what `set_experimental_options` was given."""
    return dict(_optimizer_options)


def set_experimental_options(options: dict[str, Any]) -> None:
    """Records choices among TensorFlow's graph rewrites, none of which graphmill uses."""
    _optimizer_options.update(options)
