"""Kills a save before each of its changes to a folder in turn. test_atomic_saves.py runs this with faults.c loaded."""

import ctypes
import glob
import itertools
import os
import shutil
from pathlib import Path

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


def check_power_cut(saver):
    """Empties, in a copy of the folder, all files that have not been synced. One checkpoint must be left whole."""
    shutil.rmtree("cut", ignore_errors=True)
    shutil.copytree("run", "cut")
    for file in Path("cut").rglob("*"):
        if file.is_file() and not file.stat().st_mode & 0o100:
            file.write_bytes(b"")
    steps = [index.removesuffix(".index") for index in glob.glob("cut/model-*.index") if os.path.getsize(index)]
    restored(saver, steps[0] if steps else tf.train.latest_checkpoint("cut"))
    assert tf.train.get_checkpoint_state("cut")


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
        for file in Path("run").iterdir():
            file.chmod(0o755)  # The system has had time to write these.
        if not was_killed(changes, lambda: save(saver, 2, steps[1])):
            check_power_cut(saver)
            return seen
        check_power_cut(saver)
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
assert check(plain, (1, 1), 3) == SWAPPED

shutil.rmtree("run")
several = tf.train.Saver(max_to_keep=2)
for step in (2, 3, 4, 4):
    save(several, step, step)
    if step == 4:
        check_power_cut(several)
        assert not os.stat("run/model-4.index").st_mode & 0o100, "a save need not wait for the newest of several"

ctypes.c_int.in_dll(process, "refuses_links").value = 1
assert check(plain, (None, None), 3) == SWAPPED
