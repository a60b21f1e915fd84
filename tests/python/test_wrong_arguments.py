"""A quick run of tests/fuzz/wrong_arguments.py, and the calls with which longer runs have found faults."""

import re
import subprocess
import sys

import pytest
import wrong_arguments
from call_scope import attempt

import graphmill.v1 as tf


def test_every_op_survives_a_few_wrong_calls():
    command = [sys.executable, wrong_arguments.__file__, "--calls=4", "--rows-only"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    worked, refused = map(int, re.search(r"(\d+) calls worked, (\d+) were refused", done.stdout).groups())
    assert min(worked, refused) > 500


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "op('TensorArrayGatherV3', handle=tensor_array(), indices=[0], flow_in=0.0, dtype='float32', "
            "element_shape=[])",
            r"element_shape is \[\], but the elements of the TensorArray have shape \[2\]",
        ),
        ("op('MirrorPadGrad', input=[True] * 3, paddings=[[1, 0]], mode='REFLECT')", "bool"),
    ],
)
def test_refused(line, message):
    assert re.search(message, str(attempt(line)))


@pytest.mark.parametrize(
    "line",
    [
        "op('DrawBoundingBoxes', images=constant('float32', [1, 0, 2**40, 1], []), boxes=[[[1.0, 0.0, 0.0, 1.0]]])",
        "op('SparseReshape', input_indices=constant('int64', [2**40, 0], []), input_shape=[], new_shape=[])",
    ],
)
def test_an_empty_tensor_with_a_vast_extent_takes_no_work(line):
    assert wrong_arguments.Child(seconds=20).attempt(line) == ("works", "")


def test_a_tolerance_beyond_the_integers_takes_all_for_equal():
    assert tf.Session().run(tf.raw_ops.ApproximateEqual(x=[1, 5], y=[3, -7], tolerance=1e10)).all()


def test_an_old_string_handle_is_the_same_in_every_run():
    assert attempt("op('TensorArrayGrad', handle=old_tensor_array(), flow_in=0.0, source='gradients')") is None
