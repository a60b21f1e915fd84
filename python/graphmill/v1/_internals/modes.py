"""The questions with which a library asks how it is being run. It is always in a graph, on the processor."""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple

from graphmill import v1 as tf


def is_off(graph: Any = None) -> bool:
    """Returns False: eager execution, TensorFlow 2's behaviour and XLA are never on."""
    return False


def in_graph_mode() -> bool:
    """Returns True: ops always build a graph."""
    return True


def graph_mode() -> contextlib.nullcontext[None]:
    """Returns a block in which ops build a graph, as they do outside it."""
    return contextlib.nullcontext()


def inside_function() -> bool:
    """Returns whether new operations go into the body of a function, such as that of `Dataset.map`."""
    return bool(tf.get_default_graph().building_function)


class LocalDevice(NamedTuple):
    """A device of this machine."""

    name: str
    device_type: str
    memory_limit: int
    physical_device_desc: str = ""


class PhysicalDevice(NamedTuple):
    """A device of this machine, as tf.config lists it."""

    name: str
    device_type: str


def list_local_devices(session_config: Any = None) -> list[LocalDevice]:
    """Returns the devices that a session can run on: this machine's processor."""
    with tf.Session(graph=tf.Graph(), config=session_config) as session:
        devices = session.list_devices()
    return [LocalDevice(f"/{one.name.rpartition('/')[2]}", one.device_type, one.memory_limit_bytes) for one in devices]


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """Returns this machine's devices, or those of one type, such as "GPU"."""
    return [
        PhysicalDevice(device.name.replace("/device", "/physical_device"), device.device_type)
        for device in list_local_devices()
        if device_type in (None, device.device_type)
    ]
