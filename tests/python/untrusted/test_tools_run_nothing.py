import os
import subprocess
import sys

import pytest

import graphmill.v1 as tf
from graphmill._inspection.command import inspect


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_inspect_runs_no_op_of_a_file(capsys):
    x = tf.placeholder(tf.float32, name="x")
    tf.Variable(1.0)
    effects = tf.group(tf.write_file("written", ""), tf.py_func(lambda: os.mkdir("called"), [], []))
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        tf.train.write_graph(sess.graph, ".", "graph.pbtxt")
        tf.train.export_meta_graph("graph.meta")
        tf.saved_model.simple_save(sess, "export", {"x": x}, {"x": x}, legacy_init_op=effects)
    files = set(os.listdir())
    for path in files:
        assert inspect(path, as_json=False) == 0
        assert "WriteFile" in capsys.readouterr().out
    assert set(os.listdir()) == files
    tf.saved_model.loader.load(tf.Session(graph=tf.Graph()), ["serve"], "export")
    assert set(os.listdir()) - files == {"written", "called"}


def test_check_runs_no_module_of_a_project(tmp_path):
    """Even those with the names of libraries that it looks into."""
    names = ["helper", "setup", "conftest", "package/__init__", "package/part", "keras", "sklearn", "pandas"]
    names += ["tensorflow", "numpy", "scipy", "json"]
    (tmp_path / "package").mkdir()
    for name in names:
        (tmp_path / f"{name}.py").write_text(f"open('ran', 'a').write('{name} ')\n")
    imports = "import helper, keras, sklearn, pandas, numpy, scipy, package.part, tensorflow as tf\n"
    (tmp_path / "main.py").write_text(
        imports + "helper.f, keras.layers.Dense, numpy.float, scipy.misc.imread, tf.nope\n"
    )
    outcome = subprocess.run([sys.executable, "-m", "graphmill", "check", "."], capture_output=True, text=True)
    assert "main.py:2" in outcome.stdout, outcome.stderr
    assert not os.path.exists("ran")
