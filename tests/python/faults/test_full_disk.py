"""A limit on the size of files stands in for a full disk. test_atomic_saves.py has the same for a Saver."""

import contextlib
import os
import resource
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import graphmill.v1 as tf
from graphmill.v1._files.whole_files import write_string_to_file

TOO_LARGE = "File too large"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextlib.contextmanager
def room_for(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def write_file(path, contents="new contents"):
    tf.Session().run(tf.write_file(path, contents))


def dense_model():
    tf.keras.backend.clear_session()
    return tf.keras.Sequential([tf.keras.layers.Dense(2, input_shape=[3])])


WRITERS = {
    "write_file": write_file,
    "write_string_to_file": lambda path: write_string_to_file(path, "new contents"),
    "copy": lambda path: tf.gfile.Copy(__file__, path, overwrite=True),
    "write_graph": lambda path: tf.train.write_graph(tf.constant(1).graph, "", path),
    "export_meta_graph": tf.train.export_meta_graph,
    "state": lambda path: tf.train.update_checkpoint_state(".", "model", latest_filename=path),
    "keras model": lambda path: dense_model().save(path),
    "keras weights": lambda path: dense_model().save_weights(path, save_format="h5"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_is_written_whole_or_not_at_all(name):
    Path("old").write_text("old contents")
    for path in ("old", "new"):
        expected = OSError if name.startswith("keras") else tf.OpError
        with room_for(5), pytest.raises(expected, match=f"{path}; {TOO_LARGE}"):
            WRITERS[name](path)
        assert files() == {"old": b"old contents"}
    WRITERS[name]("old")
    assert list(files()) == ["old"]
    assert files() != {"old": b"old contents"}


def test_replacing_a_file_looks_like_writing_into_it():
    longest = "n" * 255
    for name in ("private", "target", "twin", longest):
        Path(name).write_text("old")
    os.chmod("private", 0o600)
    os.symlink("target", "link")
    os.symlink("missing", "loose link")
    os.link("twin", "other twin")
    for name in ("private", "link", "loose link", "twin", longest):
        write_file(name)
    assert set(files().values()) == {b"new contents"}
    assert stat.S_IMODE(os.stat("private").st_mode) == 0o600
    assert os.path.islink("link")
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write_file("pipe")
        assert pipe.read() == b"new contents"


@pytest.mark.parametrize("name", ["write_file", "copy", "keras model"])
def test_an_open_temporary_file_gets_what_is_written_to_its_name(name):
    with tempfile.NamedTemporaryFile(dir=".", suffix=".h5") as file:
        WRITERS[name](file.name)
        assert file.read() == Path(file.name).read_bytes() != b""


def test_write_file_reaches_redirected_output():
    program = "import graphmill.v1 as tf; tf.Session().run(tf.write_file('/dev/stdout', 'a')); print('b')"
    with open("log", "ab") as log:
        subprocess.run([sys.executable, "-c", program], stdout=log, check=True)
    assert files() == {"log": b"ab\n"}


def simple_save(folder):
    with tf.Graph().as_default(), tf.Session() as session:
        variable = tf.Variable([1.0] * 8)
        session.run(variable.initializer)
        tf.saved_model.simple_save(session, folder, {"x": tf.placeholder(tf.float32)}, {"y": variable.value()})


def keras_export(folder):
    tf.keras.experimental.export_saved_model(dense_model(), folder)


@pytest.mark.parametrize("export", [simple_save, keras_export])
def test_a_saved_model_that_fails_can_be_tried_again(export):
    for size in (5, 1500):  # Too small for the variables, and then for the graph.
        with room_for(size), pytest.raises(tf.OpError, match=TOO_LARGE):
            export("model")
        assert os.listdir("model") == []
    export("model")
    assert tf.saved_model.contains_saved_model("model")


def test_an_event_file_goes_on_after_a_failed_write(capfd):
    with room_for(5), pytest.raises(tf.OpError, match=TOO_LARGE):
        tf.summary.FileWriter(".")
    writer = tf.summary.FileWriter(".")
    for step in (1, 2):
        with room_for(1000), pytest.raises(tf.OpError, match=TOO_LARGE):
            writer.add_summary(tf.Summary(value=[{"tag": "long" * 1000}]), 9)
        writer.add_summary(b"", step)
    (path,) = files()
    assert [event.step for event in tf.train.summary_iterator(path)] == [0, 1, 2]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("compression", ["", "GZIP"])
def test_no_record_follows_one_that_was_lost(compression):
    with tf.io.TFRecordWriter("records", compression) as writer:
        writer.write(b"first")
        writer.flush()
        with room_for(1000), pytest.raises(tf.OpError, match=f"records; {TOO_LARGE}"):
            writer.write(os.urandom(1 << 20))
        with pytest.raises(tf.OpError, match=TOO_LARGE):
            writer.write(os.urandom(1 << 20))
    records = tf.io.tf_record_iterator("records", compression)
    assert next(records) == b"first"
    with pytest.raises(tf.errors.DataLossError):
        next(records)


def test_a_cache_that_does_not_fit_is_not_kept():
    total = tf.data.Dataset.range(100).cache("cache").reduce(tf.constant(0, tf.int64), tf.add)
    with room_for(100), pytest.raises(tf.OpError, match=TOO_LARGE):
        tf.Session().run(total)
    assert files() == {}
