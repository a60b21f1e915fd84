import json
import re
import subprocess
import sys
import time

import numpy as np
import pytest

import graphmill.v1 as tf
from graphmill import _core

PROGRAM = """\
import os, signal, subprocess, sys, time
import numpy as np, tensorflow as tf
def slowly():
    while True:
        time.sleep(0.02)
        yield np.ones([64, 64], "f")
x = tf.data.Dataset.from_generator(slowly, tf.float32, [64, 64]).make_one_shot_iterator().get_next()
w = tf.Variable(tf.eye(64))
y = tf.matmul(x, w)
loss = tf.reduce_sum(tf.tanh(y))
step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
sess = tf.Session()
sess.run(w.initializer)
for _ in range(5):
    sess.run(step)
subprocess.run([sys.executable, "-c", "pass"])
os.chdir("/")
os.kill(os.getpid(), signal.SIGINT)
time.sleep(60)
"""


def traced(sess, fetches, feeds=None):
    metadata = tf.RunMetadata()
    sess.run(fetches, feeds, tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE), metadata)
    return metadata.step_stats


def names_in(stats):
    return [entry.node_name for entry in stats.dev_stats[0].node_stats]


def test_the_command_reports_by_line_even_after_ctrl_c(tmp_path):
    (tmp_path / "train.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "graphmill", "run", "--profile", "--trace", "out.json", "train.py"]
    report = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120).stderr
    assert "KeyboardInterrupt" in report
    assert len(re.findall(r"6 calls of Session.run, peak memory [\d,]+ MiB", report)) == report.count("profile:") == 1
    for text in ("compiling", "outside Session.run", "train.py:7 (waiting for input)", "train.py:9  y = tf.matmul"):
        assert text in report
    assert "train.py:9 (gradient)  y = tf.matmul(x, w)  [MatMul]" in report
    events = json.loads((tmp_path / "out.json").read_text())["traceEvents"]
    assert [event["args"]["source"][-10:] for event in events if event["args"]["name"] == "MatMul"] == [
        "train.py:9"
    ] * 5


def test_a_trace_never_overwrites_the_script(tmp_path):
    command = [sys.executable, "-m", "graphmill", "run", "--trace", "train.py", "data"]
    assert "name a .json file" in subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stderr


def test_step_stats_hold_fused_ops_host_ops_and_every_iteration():
    x = tf.placeholder(tf.float32, [8, 8])
    y = tf.while_loop(lambda i, y: i < 50, lambda i, y: (i + 1, tf.tanh(tf.matmul(y, y))), [0, tf.exp(x) * 2])[1]
    done = tf.py_func(lambda _: time.sleep(0.01), [y], [], name="sleep")
    sess = tf.Session()
    assert "_compile" in names_in(traced(sess, done, {x: np.eye(8)}))
    stats = traced(sess, done, {x: np.eye(8)})
    names = names_in(stats)
    assert [names.count(name) for name in ("_compile", "Exp", "mul", "while/MatMul", "while/Tanh")] == [0, 1, 1, 50, 50]
    entries = stats.dev_stats[0].node_stats
    assert entries[names.index("sleep")].all_end_rel_micros >= 10_000
    assert entries[names.index("mul")].timeline_label == "mul = Mul(Exp, mul/y)"

    timeline = tf.python.client.timeline.Timeline(stats, sess.graph)
    events = json.loads(timeline.generate_chrome_trace_format(show_memory=True))["traceEvents"]
    assert {event["ph"] for event in events} == set("MXstC")
    assert next(event for event in events if event["name"] == "Exp")["args"]["source"].startswith(__file__)
    assert {event["ph"] for event in json.loads(timeline.generate_chrome_trace_format(False))["traceEvents"]} == set(
        "MX"
    )


def test_micro_batches_count_by_their_own_ops():
    x = tf.placeholder(tf.float32, [20000, 32])
    y = x
    for layer in range(3):
        y = tf.tanh(tf.matmul(y, tf.constant(0.01, shape=[32, 32]), name=f"product{layer}"), name=f"tanh{layer}")
    loss, sess, feeds = tf.reduce_sum(y), tf.Session(), {x: np.ones(x.shape, "f")}
    names = names_in(traced(sess, loss, feeds))
    assert "micro-batch" in sess._describe(loss, feeds)
    assert {"product0", "product1", "product2", "tanh0", "tanh2"} <= set(names)


def test_a_profile_keeps_all_totals_but_only_the_latest_spans():
    x = tf.placeholder(tf.float32, [])
    y = tf.while_loop(lambda i, y: i < 9000, lambda i, y: (i + 1, tf.sin(y)), [0, x])[1]
    sess, profile = tf.Session(), _core.Profile(100)
    for _ in range(2):
        sess._engine.run(sess.graph, y, {x: 1}, 0, profile)
    assert len(profile.spans()) <= 100
    assert [count for site, _, _, _, count in profile.totals() if site[3] == "Sin"] == [18000]


def test_an_untraced_run_leaves_its_metadata_empty():
    metadata = tf.RunMetadata()
    tf.Session().run(tf.constant(1.0) + 1, options=tf.RunOptions(), run_metadata=metadata)
    assert not metadata.step_stats.dev_stats
    with pytest.raises(TypeError, match=r"must be a tf\.RunMetadata"):
        tf.Session().run([], options=tf.RunOptions(trace_level=1), run_metadata={})


def traces_in(folder):
    events = (event for file in folder.glob("events.*") for event in tf.train.summary_iterator(str(file)))
    tags = [event.tagged_run_metadata.tag for event in events if event.HasField("tagged_run_metadata")]
    return sorted(file.name for file in folder.glob("*.json") if json.loads(file.read_text())["traceEvents"]), tags


def test_profiler_hook(tmp_path):
    step = tf.assign_add(tf.train.create_global_step(), 1)
    with tf.train.MonitoredSession(hooks=[tf.train.ProfilerHook(save_steps=3, output_dir=tmp_path)]) as sess:
        for _ in range(9):
            sess.run(step)
    assert traces_in(tmp_path) == ([f"timeline-{n}.json" for n in (3, 6, 9)], ["step_3", "step_6", "step_9"])


def test_slim_traces_every_few_steps(tmp_path):
    step = tf.contrib.slim.learning.create_train_op(tf.square(tf.Variable(1.0)), tf.train.GradientDescentOptimizer(0.1))
    tf.contrib.slim.learning.train(step, str(tmp_path), number_of_steps=7, trace_every_n_steps=3)
    assert traces_in(tmp_path) == ([f"tf_trace-{n}.json" for n in (1, 4, 7)], [f"run_metadata-{n}" for n in (1, 4, 7)])
