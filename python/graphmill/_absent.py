"""The parts of TensorFlow that graphmill does not build, and what a program can do without them."""

from __future__ import annotations

import re
from typing import NamedTuple


class Absence(NamedTuple):
    """One such part. `names` has patterns, separated by spaces, for its names and namespaces without the "tf."."""

    subject: str
    reason: str
    names: str


MANY_MACHINES = (
    "To train on many machines, wrap the optimizer in `horovod.tensorflow.DistributedOptimizer` and start with "
    "`mpirun -np N graphmill run train.py` (see docs/many-machines.md)."
)

ABSENCES = (
    Absence(
        "Eager execution",
        "graphmill only builds graphs. Run them in a Session, and call Python from one with tf.py_func.",
        "enable_eager_execution py_function contrib.eager python.eager config.experimental_run_functions_eagerly "
        "config.experimental.*_synchronous_execution config.experimental.*_device_policy",
    ),
    Absence(
        "TensorFlow 2",
        "graphmill has the API and the behaviour of 1.x. Use tensorflow.compat.v1, and leave 2.x's switches off.",
        "function compat.v2 enable_v2_* enable_control_flow_v2 enable_tensor_equality autograph contrib.autograph "
        "python.autograph wrap_function python.ops.summary_ops_v2 summary.create_file_writer",
    ),
    Absence(
        "TPUs",
        "graphmill does not run on a TPU. TPUEstimator works with use_tpu=False.",
        "tpu contrib.tpu python.tpu contrib.cluster_resolver",
    ),
    Absence(
        "Parameter servers",
        f"A Session runs in its own process. Build the model once, and leave out the cluster. {MANY_MACHINES}",
        "train.Server train.ServerDef train.ClusterSpec *.SyncReplicasOptimizer *.create_local_cluster "
        "train.ClusterDef train.JobDef *ConditionalAccumulator* python.training.server_lib "
        "config.experimental_connect_to_*",
    ),
    Absence(
        "Distribution strategies",
        f"A Session already uses every core. Build the model outside any strategy. {MANY_MACHINES}",
        "distribute contrib.distribute python.distribute",
    ),
    Absence(
        "XLA and converters",
        "graphmill compiles every graph itself, and writes only TensorFlow's own formats.",
        "xla contrib.compiler python.compiler lite contrib.lite contrib.tensorrt",
    ),
    Absence(
        "Plug-ins other than ops",
        "Only libraries of ops can be loaded, with tf.load_op_library, and only local files can be read.",
        "load_file_system_library user_ops",
    ),
)


def _pattern(names: str) -> str:
    choices = names.replace(".", r"\.").replace("*", ".*").replace(" ", "|")
    return rf"({choices})(\..*)?"


def absence_of(name: str) -> Absence | None:
    """Returns the part that a name such as "tf.train.Server" belongs to, if it is one that is left out on purpose."""
    path = name.partition(".")[2].removeprefix("compat.v1.")
    return next((absence for absence in ABSENCES if re.fullmatch(_pattern(absence.names), path)), None)


def reason_for(name: str) -> str:
    """Returns what to add to the message for a missing name, which may be nothing."""
    absence = absence_of(name)
    return "" if absence is None else f" {absence.reason}"
