"""Which TensorFlow this is, and the switches with which a program asks for 1.x behaviour."""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value, namespace

VERSION = "1.15.5"
GRAPH_DEF_VERSION = 134

export_value(VERSION, "__version__", "VERSION", "version.VERSION")
export_value("unknown", "__git_version__", "GIT_VERSION", "version.GIT_VERSION")
export_value(GRAPH_DEF_VERSION, "GRAPH_DEF_VERSION", "version.GRAPH_DEF_VERSION")
export_value(0, "GRAPH_DEF_VERSION_MIN_CONSUMER", "version.GRAPH_DEF_VERSION_MIN_CONSUMER")
export_value(0, "GRAPH_DEF_VERSION_MIN_PRODUCER", "version.GRAPH_DEF_VERSION_MIN_PRODUCER")
export_value(namespace(""), "compat.v1")


@export("disable_v2_behavior")
def disable_v2_behavior() -> None:
    """Asks for 1.x behaviour, which is the default. It undoes `enable_resource_variables`."""
    tf.disable_resource_variables()


@export("disable_eager_execution")
def disable_eager_execution() -> None:
    """Does nothing: ops always build a graph."""


@export("disable_v2_tensorshape")
def disable_v2_tensorshape() -> None:
    """Does nothing: the items of a TensorShape are always Dimensions."""


@export("disable_control_flow_v2")
def disable_control_flow_v2() -> None:
    """Does nothing: control flow is always built from Switch and Merge."""


@export("disable_tensor_equality")
def disable_tensor_equality() -> None:
    """Does nothing: `==` on tensors always compares identity."""


@export("executing_eagerly")
def executing_eagerly() -> bool:
    """Returns False: ops always build a graph."""
    return False


@export("control_flow_v2_enabled")
def control_flow_v2_enabled() -> bool:
    """Returns False: control flow is always built from Switch and Merge."""
    return False
