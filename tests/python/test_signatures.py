"""A call that TensorFlow 1.14 takes, by position or by keyword, fits the function of that name here."""

import enum
import importlib
from pathlib import Path

from graphmill._import_hook import install_in_this_process

RECORDED = Path(__file__).parents[1] / "compatibility" / "signatures.txt"

KNOWN_DIFFERENCES = {
    "tf.Operation",  # Graph.create_op makes one.
    "tf.RaggedTensor",  # Its from_* methods make one.
    "tf.data.Dataset.make_initializable_iterator",  # Its `self` is named `dataset`.
    "tf.contrib.layers.crossed_column",  # No ckpt_to_load_from.
    "tf.contrib.layers.sparse_column_with_hash_bucket",  # No hash_keys.
}


def fits(recorded, parameters):
    kinds = {each.kind.name for each in parameters}
    positional = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    shared = min(len(recorded), len(positional))
    return recorded[:shared] == positional[:shared] and (len(recorded) == shared or "VAR_KEYWORD" in kinds)


def test_parameters_have_their_names_and_order():
    install_in_this_process()
    recorder = importlib.import_module("record_signatures")
    differing = set()
    for path, *recorded in map(str.split, RECORDED.read_text(encoding="utf-8").splitlines()):
        found = recorder.find(path)
        # An enum is called as Python has it, which changes with the version.
        parameters = None if isinstance(found, enum.EnumMeta) else recorder.parameters_of(found)
        if parameters is not None and not fits(recorded, parameters):
            differing.add(path)
    assert differing == KNOWN_DIFFERENCES
