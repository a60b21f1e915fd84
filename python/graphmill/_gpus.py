"""The GPUs that sessions may use. There are none unless `graphmill run --device gpu` has asked for them."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from graphmill import _core

# tf.config.set_visible_devices narrows them to these ordinals.
chosen_ordinals: list[int] | None = None


class DeviceAttributes(NamedTuple):
    """A device that a session can run on."""

    name: str
    device_type: str
    memory_limit_bytes: int


def devices_beside(gpu: _core.GpuInfo | None) -> list[DeviceAttributes]:
    """Returns the devices of a session that has this GPU."""
    memory = {"CPU": os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")}
    if gpu is not None:
        memory["GPU"] = gpu.memory_bytes
    return [DeviceAttributes(f"/job:localhost/replica:0/task:0/device:{kind}:0", kind, memory[kind]) for kind in memory]


def is_wanted() -> bool:
    """Returns whether this process was asked to use a GPU."""
    device = os.environ.get("GRAPHMILL_DEVICE") or "cpu"
    if device not in ("cpu", "gpu"):
        raise ValueError(f"GRAPHMILL_DEVICE must be cpu or gpu, but is {device!r}.")
    return device == "gpu"


def _package_library_folders() -> list[str]:
    import glob
    import importlib.util

    packages = importlib.util.find_spec("nvidia")
    roots = (packages and packages.submodule_search_locations) or []
    return [folder for root in roots for folder in sorted(glob.glob(os.path.join(glob.escape(root), "*", "lib")))]


def physical_gpus() -> list[_core.GpuInfo]:
    """Returns those that CUDA_VISIBLE_DEVICES leaves. Raises UnavailableError if one is wanted but has no driver."""
    return _core.list_gpus() if is_wanted() else []


def gpu_for(config: Any) -> _core.GpuInfo | None:
    """Returns the GPU of a session with this ConfigProto: the first that it lets the session see."""
    if config is not None and config.device_count.get("GPU", 1) == 0:
        return None
    gpus = physical_gpus()
    listed = config.gpu_options.visible_device_list if gpus and config is not None else ""
    if not listed:
        return next((gpu for gpu in gpus if chosen_ordinals is None or gpu.ordinal in chosen_ordinals), None)
    by_ordinal = {str(gpu.ordinal): gpu for gpu in gpus}
    ordinals = [ordinal.strip() for ordinal in listed.split(",")]
    if not by_ordinal.keys() >= set(ordinals):
        from graphmill.v1._framework.errors import InvalidArgumentError

        message = f"visible_device_list is {listed!r}, but the GPUs that can be seen are {', '.join(by_ordinal)}."
        raise InvalidArgumentError(None, None, message)
    return by_ordinal[ordinals[0]]


def open_gpu(info: _core.GpuInfo) -> _core.Gpu:
    """Starts a GPU, or finds it started."""
    _core.set_gpu_library_folders(_package_library_folders())
    gpu = _core.Gpu.open(info.ordinal)
    gpu.allow_tf32(os.environ.get("GRAPHMILL_TF32") == "1")
    return gpu


def reason_for_none() -> str | None:
    """Returns why no GPU can be used, or None if one can."""
    try:
        gpus = _core.list_gpus()
    except Exception as error:  # Importing its class would load all of TensorFlow's names, even when all is well.
        return str(error)
    if gpus:
        return None
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    hint = "" if visible is None else f" CUDA_VISIBLE_DEVICES is {visible!r}."
    return f"Cannot use a GPU: NVIDIA's driver sees none.{hint}"
