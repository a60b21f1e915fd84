import json
import subprocess
import sys

import pytest

import graphmill.v1 as tf
from graphmill._inspection.command import describe, inspect

WEIGHTS = {"name": "weights", "dtype": "float32", "shape": [3, 2]}


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run").mkdir()
    x = tf.placeholder(tf.float32, [None, 3], name="x")
    y = tf.matmul(x, tf.Variable(tf.ones([3, 2]), name="weights"), name="y")
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        tf.train.write_graph(sess.graph, ".", "graph.pbtxt")
        tf.train.Saver().save(sess, "run/model")
        tf.saved_model.simple_save(sess, "export", {"features": x}, {"scores": y})


@pytest.mark.parametrize(
    "path", ["run", "run/checkpoint", "run/model", "run/model.index", "run/model.data-00000-of-00001"]
)
def test_a_checkpoint_by_any_of_its_names(model, path):
    assert describe(path)["tensors"] == [WEIGHTS]


def test_graphs(model):
    graph, meta_graph, saved_model = map(describe, ["graph.pbtxt", "run/model.meta", "export"])
    assert [graph["kind"], meta_graph["kind"], saved_model["kind"]] == ["graph", "meta_graph", "saved_model"]
    assert graph["inputs"] == [{"name": "x", "dtype": "float32", "shape": [None, 3]}]
    assert graph["outputs"] == [{"name": "y", "op": "MatMul"}]
    assert meta_graph["variables"] == saved_model["tensors"] == [WEIGHTS]
    (signature,) = saved_model["meta_graphs"][0]["signatures"]
    assert signature["outputs"] == [{"key": "scores", "name": "y:0", "dtype": "float32", "shape": [None, 2]}]


def test_the_command_lists_lacking_ops_and_escapes_names(tmp_path, capsys):
    path = tmp_path / "graph.pb"
    path.write_bytes(tf.GraphDef(node=[{"name": "a\x1b[2J", "op": "Warp"}]).SerializeToString())
    command = [sys.executable, "-m", "graphmill", "inspect", "--json", str(path)]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["lacking_ops"] == ["Warp"]
    assert inspect(str(path), as_json=False) == 0
    assert r"  a\x1b[2J  Warp" in capsys.readouterr().out


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_records(tmp_path, compression):
    with tf.io.TFRecordWriter(tmp_path / "data", compression) as writer:
        for labels in ([1], [1, 2, 3]):
            features = {"feature": {"labels": tf.train.Feature(int64_list={"value": labels})}}
            writer.write(tf.train.Example(features=features).SerializeToString())
    description = describe(str(tmp_path / "data"))
    assert (description["records"], description["compression"]) == (2, compression or "none")
    assert description["features"] == [{"name": "labels", "type": "int64", "lengths": [1, 3]}]


def test_a_truncated_event_file_lists_what_is_whole_and_fails(tmp_path, capsys):
    with tf.summary.FileWriter(tmp_path) as writer:
        for step in (5, 7, 9):
            writer.add_summary(tf.Summary(value=[{"tag": "loss", "simple_value": 1}]), step)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-3])
    assert inspect(str(path), as_json=True) == 1
    description = json.loads(capsys.readouterr().out)
    assert description["tags"] == [{"tag": "loss", "type": "scalar", "count": 2, "steps": [5, 7]}]
    assert "truncated" in description["error"]


@pytest.mark.parametrize("contents", [None, b"", b"\x00\x01\x02", b"some notes"])
def test_what_cannot_be_read_is_named(tmp_path, capsys, contents):
    if contents is not None:
        (tmp_path / "thing").write_bytes(contents)
    assert inspect(str(tmp_path / "thing"), as_json=False) == 1
    assert "thing'" in capsys.readouterr().err
