"""Runs one graph on the GPU and on the CPU, and counts what the GPU does."""

import contextlib
import os
import subprocess
import sys

import numpy as np
import pytest

import graphmill.v1 as tf
from graphmill import _core

needs_simulator = pytest.mark.skipif(
    "_core.list_gpus()[0].name != 'Simulated GPU'", reason="It changes what the GPU is like."
)


def cpu_session():
    return tf.Session(config=tf.ConfigProto(device_count={"GPU": 0}))


@contextlib.contextmanager
def counting():
    """Yields a dict that holds, after the block, how much each of the GPU's counters grew."""
    gpu = _core.Gpu.open(0)
    before, growth = gpu.counters(), {}
    yield growth
    growth.update({name: count - before[name] for name, count in gpu.counters().items()})


def fed(feeds, value):
    """Returns a placeholder for `value`. A constant would be folded on the host."""
    value = np.asarray(value)
    tensor = tf.placeholder(value.dtype, value.shape)
    feeds[tensor] = value
    return tensor


def quarters(*shape, dtype="float32", seed=0):
    """Their sums and products are exact in any order, so results can be compared for equality."""
    return (np.random.RandomState(seed).randint(-8, 9, shape) / 4).astype(dtype)


def assert_same_on_both(fetches, feeds, steps=1, tolerance=0):
    """From the third step on, the GPU replays graphs."""
    histories = []
    with counting() as growth:
        for session in (cpu_session(), tf.Session()):
            with session:
                session.run(tf.global_variables_initializer())
                histories.append([tf.nest.flatten(session.run(fetches, feeds)) for _ in range(steps)])
    assert growth["waits"] > 0, "Nothing ran on the GPU."
    for step, (expected, actual) in enumerate(zip(*histories)):
        for position, (on_cpu, on_gpu) in enumerate(zip(expected, actual)):
            message = f"fetch {position} of step {step}"
            assert np.shape(on_gpu) == np.shape(on_cpu), message
            if tolerance and on_cpu is not None:
                np.testing.assert_allclose(on_gpu, on_cpu, tolerance, tolerance, err_msg=message)
            else:
                np.testing.assert_array_equal(on_gpu, on_cpu, err_msg=message)


def run_program(text, *options, **environment):
    """Runs `graphmill run --device gpu` in a process of its own, for what is settled once in each."""
    program = "import numpy as np, tensorflow as tf\nfrom graphmill import _core\n" + text
    command = [sys.executable, "-m", "graphmill", "run", "--device", "gpu", *options, "-c", program]
    return subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True, timeout=300)


def output_of(text, *options, **environment):
    done = run_program(text, *options, **environment)
    assert done.returncode == 0, done.stderr
    return done.stdout
