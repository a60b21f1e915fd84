"""The names of checkpoints, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_listed_lazily, export_messages

_SAVER = "python.training.saver"
_SAVEABLE = "python.training.saving.saveable_object"
_TRACKING = "python.training.tracking"

# By module and then by namespace: its names there.
_NAMES = {
    "builder": {_SAVER: "BaseSaverBuilder BulkSaverBuilder"},
    "initial_values": {"train": "init_from_checkpoint warm_start"},
    "inspecting": {"python.tools.inspect_checkpoint": "print_tensors_in_checkpoint_file"},
    "manager": {"train": "CheckpointManager"},
    "object_checkpoint": {"train": "Checkpoint", f"{_TRACKING}.util": "Checkpoint", "contrib.eager": "Checkpoint"},
    "object_graph": {f"{_TRACKING}.tracking": "AutoTrackable"},
    "reader": {
        "train": "NewCheckpointReader list_variables load_checkpoint load_variable",
        "python.pywrap_tensorflow": "CheckpointReader NewCheckpointReader",
        "pywrap_tensorflow": "CheckpointReader NewCheckpointReader",
    },
    "saveables": {_SAVEABLE: "SaveableObject SaveSpec", f"{_SAVEABLE}_util": "op_list_to_dict"},
    "saver": {"train": "Saver"},
    "vocabularies": {"train": "VocabInfo"},
    "state": {
        "train": "checkpoint_exists checkpoints_iterator generate_checkpoint_state_proto get_checkpoint_mtimes "
        "get_checkpoint_state latest_checkpoint remove_checkpoint update_checkpoint_state",
        "contrib.training": "checkpoints_iterator wait_for_new_checkpoint",
        "contrib.slim.evaluation": "checkpoints_iterator wait_for_new_checkpoint",
    },
}

for _module, _spaces in _NAMES.items():
    for _space, _names in _spaces.items():
        export_listed_lazily(f"graphmill.v1._checkpoints.{_module}", _names, _space)

export_messages("train", "SaverDef")
export_messages("core.protobuf.saver_pb2", "SaverDef")
export_messages("core.protobuf.trackable_object_graph_pb2", "TrackableObjectGraph")
export_messages("python.training.checkpoint_state_pb2", "CheckpointState")
