"""Arguments in the wrong place, and how all warnings are issued."""

import subprocess
import sys
import warnings

import pytest

import graphmill
import graphmill.v1 as tf
from trap_cases import one_warning, silence


def counter():
    return tf.Variable(0, "counter")  # here


def test_a_place_warns_once_in_any_number_of_graphs():
    with one_warning("tf.Variable(0, name='counter')"):
        for _ in range(2):
            with tf.Graph().as_default():
                assert [counter().name, counter().name] == ["Variable:0", "Variable_1:0"]


def test_a_dtype_passed_as_trainable_warns_if_it_would_have_mattered():
    with silence():
        tf.Variable(0.0, tf.float32)
        for trainable in (False, True, None, 0, 1):
            tf.Variable(0.0, trainable)
    with one_warning("int32", "tf.Variable(0, dtype=tf.float32)"):
        tf.Variable(0, tf.float32)  # here


def test_the_string_false_warns():
    with one_warning("trainable=False"):
        tf.get_variable("frozen", [], trainable="False")  # here


def test_filters_can_choose_by_module_and_make_errors():
    with warnings.catch_warnings():
        warnings.simplefilter("error", graphmill.TrapWarning)
        for _ in range(2):
            with pytest.raises(graphmill.TrapWarning):
                counter()
        warnings.filterwarnings("ignore", module=__name__)
        counter()


CHILD = """
import warnings
import graphmill
import tensorflow as tf

warnings.filterwarnings("ignore")
warnings.filterwarnings("ignore", "tf.Variable's second", graphmill.TrapWarning)
tf.Variable(0, "allowed")
print("started")
y = tf.placeholder(tf.float32)
tf.Session().run(tf.reduce_mean(tf.ones([2, 1]) * 2 - y), {y: [1, 2]})
print("done")
"""


@pytest.mark.parametrize(("options", "code", "output"), [([], 0, "started\ndone\n"), (["--strict"], 1, "started\n")])
def test_strict_reaches_a_child_process_and_yields_only_to_filters_that_name_the_class(options, code, output, tmp_path):
    script = tmp_path / "train.py"
    script.write_text(f"import subprocess, sys\nsys.exit(subprocess.call([sys.executable, '-c', {CHILD!r}]))\n")
    command = [sys.executable, "-m", "graphmill", "run", *options, script]
    process = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (process.returncode, process.stdout) == (code, output)
    assert ("TrapWarning: This combines a column" in process.stderr) == bool(options)
