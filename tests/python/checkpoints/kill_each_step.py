"""Kills a save before each of its changes to a folder in turn. test_atomic_saves.py runs this with faults.c loaded."""

import ctypes
import itertools
import os
import shutil

import graphmill.v1 as tf

process = ctypes.CDLL(None)
variables = [tf.Variable(tf.zeros([3])), tf.Variable(tf.zeros([]))]
value = tf.placeholder(tf.float32, [])
fill = [variable.assign(tf.fill(variable.shape, value)) for variable in variables]
session = tf.Session()


def save(saver, number, step):
    session.run(fill, {value: number})
    saver.save(session, "run/model", step, write_meta_graph=False)


def restored(saver, path):
    saver.restore(session, path)
    vector, scalar = session.run(variables)
    assert list(vector) == [scalar] * 3
    return scalar


def was_killed(changes, action):
    child = os.fork()
    if child == 0:
        ctypes.c_int.in_dll(process, "changes_until_kill").value = changes
        action()
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    assert status in (0, 9)
    return status == 9


def check(saver, steps, file_count):
    """Returns the kinds of path that the state file was seen to name."""
    seen = set()
    for changes in itertools.count(1):
        shutil.rmtree("run", ignore_errors=True)
        os.mkdir("run")
        saver.set_last_checkpoints([])
        save(saver, 1, steps[0])
        if not was_killed(changes, lambda: save(saver, 2, steps[1])):
            return seen
        latest = tf.train.latest_checkpoint("run")
        number = restored(saver, latest)
        seen.add((number, os.path.dirname(latest) == "run"))
        if changes % 2 == 0:  # Many programs keep only the name of the latest.
            assert restored(saver, os.path.join("run", os.path.basename(latest))) == number
        was_killed(changes // 2 + 1, lambda: save(saver, 3, steps[1]))  # This one is killed while it clears up.
        assert restored(saver, tf.train.latest_checkpoint("run")) in (number, 3)
        save(saver, 4, steps[1])
        assert restored(saver, tf.train.latest_checkpoint("run")) == 4
        assert len(os.listdir("run")) == file_count, os.listdir("run")


SWAPPED = {(1, True), (2, False), (2, True)}
plain = tf.train.Saver(max_to_keep=1)
assert check(plain, (1, 2), 3) == {(1, True), (2, True)}
assert check(plain, (None, None), 3) == SWAPPED
assert check(tf.train.Saver(sharded=True, write_version=1), (None, None), 2) == SWAPPED
ctypes.c_int.in_dll(process, "refuses_links").value = 1
assert check(plain, (None, None), 3) == SWAPPED
