"""The names of queues, readers, input pipelines and training loops, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import alias_namespace, export_lazily, export_listed_lazily, export_messages

_QUEUES = ("", "queue")
_TRAIN = ("train",)
_CONTRIB = ("contrib.training",)

# A module, some of its names, and the namespaces that have them.
_NAMES = [
    ("_queues.base", "QueueBase", (*_QUEUES, "io")),
    ("_queues.kinds", "FIFOQueue", _QUEUES),
    ("_queues.kinds", "PaddingFIFOQueue PriorityQueue RandomShuffleQueue", (*_QUEUES, "io")),
    ("_queues.staging", "StagingArea", ("contrib.staging", "python.ops.data_flow_ops")),
    ("_queues.readers", "FixedLengthRecordReader IdentityReader ReaderBase TFRecordReader", ("",)),
    ("_queues.readers", "TextLineReader WholeFileReader", ("",)),
    ("_queues.coordinator", "Coordinator LooperThread", _TRAIN),
    ("_queues.runner", "QueueRunner add_queue_runner start_queue_runners", ("train", "train.queue_runner")),
    ("_queues.producers", "input_producer limit_epochs range_input_producer slice_input_producer", _TRAIN),
    ("_queues.producers", "string_input_producer", _TRAIN),
    ("_queues.producers", "match_filenames_once", ("train", "io")),
    ("_queues.batching", "batch batch_join maybe_batch maybe_batch_join", _TRAIN),
    ("_queues.shuffled_batching", "shuffle_batch shuffle_batch_join", _TRAIN),
    ("_queues.shuffled_batching", "maybe_shuffle_batch maybe_shuffle_batch_join", _TRAIN),
    ("_queues.buckets", "bucket bucket_by_sequence_length", _CONTRIB),
    ("_queues.slim", "NestedQueueRunnerError QueueRunners", ("contrib.slim.queues",)),
    ("_queues.slim", "prefetch_queue", ("contrib.slim.prefetch_queue",)),
    ("_loops.hook", "SessionRunArgs SessionRunContext SessionRunHook SessionRunValues SecondOrStepTimer", _TRAIN),
    ("_loops.hook", "NeverTriggerTimer", ("python.training.basic_session_run_hooks",)),
    ("_loops.step_hooks", "FeedFnHook FinalOpsHook GlobalStepWaiterHook LoggingTensorHook", _TRAIN),
    ("_loops.step_hooks", "NanLossDuringTrainingError NanTensorHook StopAtStepHook", _TRAIN),
    ("_loops.saving_hooks", "CheckpointSaverHook CheckpointSaverListener StepCounterHook SummarySaverHook", _TRAIN),
    ("_loops.session_manager", "SessionManager", _TRAIN),
    ("_loops.scaffold", "ChiefSessionCreator Scaffold SessionCreator WorkerSessionCreator", _TRAIN),
    ("_loops.monitored_session", "MonitoredSession MonitoredTrainingSession SingularMonitoredSession", _TRAIN),
    ("_loops.supervisor", "Supervisor", _TRAIN),
    ("_loops.training", "basic_train_loop", _TRAIN),
    ("_loops.training", "train", _CONTRIB),
    ("_loops.placement", "replica_device_setter", _TRAIN),
    ("_loops.evaluation", "StopAfterNEvalsHook SummaryAtEndHook evaluate_once evaluate_repeatedly", _CONTRIB),
    ("_loops.evaluation", "get_or_create_eval_step", _CONTRIB),
    ("_loops.slim_learning", "train train_step", ("contrib.slim.learning",)),
    ("_loops.slim_evaluation", "evaluate_once evaluation_loop", ("contrib.slim.evaluation",)),
]

# The modules that programs import these from, and the namespaces that hold their names.
_MODULES = {
    "contrib.learn.python.learn.monitored_session": "train",
    "contrib.slim.python.slim.data.prefetch_queue": "contrib.slim.prefetch_queue",
    "contrib.slim.python.slim.evaluation": "contrib.slim.evaluation",
    "contrib.slim.python.slim.queues": "contrib.slim.queues",
    "contrib.training.python.training.bucket_ops": "contrib.training",
    "contrib.training.python.training.evaluation": "contrib.training",
    "contrib.training.python.training.training": "contrib.training",
    "python.training.basic_loops": "train",
    "python.training.device_setter": "train",
}


def _publish() -> None:
    for module, names, spaces in _NAMES:
        for space in spaces:
            export_listed_lazily(f"graphmill.v1.{module}", names, space)
    for name in ("StopAfterNEvalsHook", "evaluate_once", "get_or_create_eval_step"):
        export_lazily("graphmill.v1._loops.evaluation", name, f"python.training.evaluation._{name}")
    for module, source in _MODULES.items():
        alias_namespace(module, source)
    export_messages("core.protobuf.queue_runner_pb2", "QueueRunnerDef")


_publish()
