import os
import resource
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import graphmill.v1 as tf

HERE = Path(__file__).parent


def test_a_kill_or_a_power_cut_at_any_step_leaves_a_whole_checkpoint(tmp_path):
    library = tmp_path / "faults.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, HERE / "faults.c", "-ldl"], check=True)
    environment = {**os.environ, "LD_PRELOAD": f"{os.getenv('LD_PRELOAD', '')} {library}".strip()}
    command = [sys.executable, HERE / "kill_each_step.py"]
    outcome = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
    assert outcome.returncode == 0, outcome.stderr


def test_kills_at_random_moments_lose_no_finished_checkpoint():
    command = [sys.executable, HERE.parents[1] / "fuzz" / "killed_saves.py", "--kills=8"]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    assert outcome.stdout.count("4 kills inside a save") == 2


@pytest.mark.parametrize("step", [None, 2])
@pytest.mark.parametrize("limit", [0, 30, 100, 1000])  # Too small for the data, the index, and then the graph.
def test_a_full_disk_changes_nothing(tmp_path, step, limit):
    variable = tf.Variable(tf.zeros([8]))
    saver, session = tf.train.Saver(max_to_keep=1), tf.Session()
    session.run(variable.initializer)
    path = saver.save(session, tmp_path / "model")
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    variable.load(np.ones(8), session)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
    try:
        with pytest.raises(tf.errors.OpError, match="File too large"):
            saver.save(session, tmp_path / "model", step)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert saver.last_checkpoints == [path]


def test_saves_during_training_and_beside_each_other_are_whole(tmp_path):
    variable = tf.Variable(tf.zeros([1 << 20]))
    step, savers = variable.assign_add(tf.ones([1 << 20])).op, [tf.train.Saver(), tf.train.Saver()]
    session = tf.Session()
    session.run(variable.initializer)
    sizes = []

    def save_and_read(number):
        for _ in range(4):
            path = savers[number].save(session, tmp_path / f"model{number}", write_meta_graph=False)
            sizes.append(tf.train.load_variable(path, "Variable").size)

    threads = [threading.Thread(target=save_and_read, args=[number]) for number in range(2)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        session.run(step)
    assert sizes == [1 << 20] * 8
    assert len(list(tmp_path.iterdir())) == 5


def test_two_spellings_of_one_path_are_one_checkpoint(tmp_path):
    variable = tf.Variable(1.0)
    saver, session = tf.train.Saver(max_to_keep=1), tf.Session()
    session.run(variable.initializer)
    saver.save(session, f"{tmp_path}/model[1]")
    assert tf.train.load_variable(saver.save(session, f"{tmp_path}/./model[1]"), "Variable") == 1


def test_saving_over_the_latest_without_write_state_keeps_the_state_file(tmp_path):
    variable = tf.Variable(1.0)
    saver, session = tf.train.Saver(), tf.Session()
    session.run(variable.initializer)
    path = saver.save(session, tmp_path / "model")
    state = (tmp_path / "checkpoint").read_bytes()
    variable.load(2, session)
    saver.save(session, path, write_state=False)
    assert (tmp_path / "checkpoint").read_bytes() == state
    assert tf.train.load_variable(tmp_path, "Variable") == 2


def test_saving_over_a_checkpoint_of_other_shards_leaves_none_of_those(tmp_path):
    for task in range(2):
        with tf.device(f"/job:ps/task:{task}"):
            tf.Variable(task, name=f"v{task}")
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    path = tf.train.Saver(sharded=True).save(session, tmp_path / "model", write_meta_graph=False)
    assert [tf.train.load_variable(path, f"v{task}") for task in range(2)] == [0, 1]
    assert sorted(os.listdir(tmp_path))[1:] == ["model.data-00000-of-00002", "model.data-00001-of-00002", "model.index"]
    tf.train.Saver().save(session, path, write_meta_graph=False)
    assert sorted(os.listdir(tmp_path))[1:] == ["model.data-00000-of-00001", "model.index"]
