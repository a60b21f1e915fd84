import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import graphmill.v1 as tf
from graphmill.v1._protos import messages

Dataset = tf.data.Dataset
Denied = tf.errors.PermissionDeniedError


@pytest.fixture(autouse=True)
def folder_with_a_secret(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret").write_text("1\n2\n")


def first_of(dataset):
    return dataset.make_one_shot_iterator().get_next()


def saving():
    tf.Variable(1.0)
    return tf.train.Saver().saver_def.save_tensor_name


def restoring():
    tf.Variable(1.0)
    return tf.train.Saver().saver_def.restore_op_name


def read_by(reader):
    return reader.read(tf.FIFOQueue(1, tf.string))


def sampling(**weights):
    return tf.nn.fixed_unigram_candidate_sampler([[0]], 1, 1, True, 2, **weights)


def nested_read():
    return first_of(Dataset.range(1).flat_map(lambda _: Dataset.from_tensors("secret").map(tf.read_file)))


REFUSED = [
    ("ReadFile", lambda: tf.read_file("secret")),
    ("WriteFile", lambda: tf.write_file("made", "x")),
    ("MatchingFiles", lambda: tf.matching_files("*")),
    ("MatchingFiles", lambda: first_of(Dataset.list_files("*"))),
    ("PrintV2", lambda: tf.print("x", output_stream="file://made")),
    ("PyFunc", lambda: tf.py_func(lambda: os.mkdir("made"), [], [])),
    ("PyFuncStateless", lambda: tf.py_func(lambda: os.mkdir("made"), [], tf.int64, stateful=False)),
    ("PyFunc", lambda: first_of(Dataset.from_generator(lambda: [os.mkdir("made")], tf.int32))),
    ("SaveV2", saving),
    ("RestoreV2", restoring),
    ("WholeFileReader", lambda: read_by(tf.WholeFileReader())),
    ("TextLineReader", lambda: read_by(tf.TextLineReader())),
    ("TFRecordReader", lambda: read_by(tf.TFRecordReader())),
    ("FixedLengthRecordReader", lambda: read_by(tf.FixedLengthRecordReader(1))),
    ("TextLineDataset", lambda: first_of(tf.data.TextLineDataset("secret"))),
    ("TFRecordDataset", lambda: first_of(tf.data.TFRecordDataset("secret"))),
    ("FixedLengthRecordDataset", lambda: first_of(tf.data.FixedLengthRecordDataset("secret", 1))),
    ("CSVDataset", lambda: first_of(tf.data.experimental.CsvDataset("secret", [0]))),
    ("CacheDataset", lambda: first_of(Dataset.range(1).cache("made"))),
    ("CacheDataset", lambda: first_of(Dataset.range(1).cache(tf.strings.join(["", "made"])))),
    ("DatasetToTFRecord", lambda: tf.data.experimental.TFRecordWriter("made").write(Dataset.from_tensors("x"))),
    ("InitializeTableFromTextFile", lambda: tf.contrib.lookup.index_table_from_file("secret").initializer),
    ("FixedUnigramCandidateSampler", lambda: sampling(vocab_file="secret")),
    ("HorovodRank", lambda: tf.get_default_graph().create_op("HorovodRank", [], [tf.int32])),
    ("ReadFile", lambda: tf.cond(tf.random_uniform([]) > 2, lambda: tf.read_file("secret"), lambda: "")),
    ("ReadFile", lambda: tf.map_fn(tf.read_file, tf.constant(["secret"]))),
    ("ReadFile", nested_read),
]


@pytest.mark.parametrize(("op_type", "build"), REFUSED)
def test_a_run_that_reaches_outside_is_refused_before_it_starts(op_type, build):
    fetch = build()
    steps = tf.Variable(0)
    with tf.Session(confined=True) as sess:
        sess.run(steps.initializer)
        with pytest.raises(Denied, match=f"{op_type}.*is confined, and this op reaches outside"):
            sess.run([steps.assign_add(1), fetch])
        assert sess.run(steps) == 0
    assert os.listdir() == ["secret"]


def test_a_summary_writer_in_the_graph_is_refused():
    summary = tf.contrib.summary
    with summary.create_file_writer("made").as_default(), summary.always_record_summaries():
        write = summary.scalar("loss", 1.0, step=1)
    with pytest.raises(Denied, match="is confined"):
        tf.Session(confined=True).run(write)


def test_ops_that_name_no_file_run(capfd):
    contents = tf.read_file("secret")
    with tf.Session(confined=True) as sess:
        assert sess.run(tf.strings.length(contents), {contents: "abc"}) == 3
        assert sess.run(first_of(Dataset.range(4, 9).cache().map(tf.square).prefetch(1))) == 16
        assert sess.run(sampling(unigrams=[0.0, 1.0]))[0] == [1]
        sess.run(tf.print("seen"))
    assert capfd.readouterr().err == "seen\n"


def test_a_path_that_shows_only_in_the_run_is_refused_on_any_thread():
    name = tf.constant("")
    iterator = Dataset.range(1).cache(name).repeat(2).prefetch(2).make_initializable_iterator()  # It opens late.
    with tf.Session(confined=True) as sess:
        sess.run(iterator.initializer, {name: "made"})
        with pytest.raises(Denied, match=r"may not use the path 'made\.elements'"):
            sess.run(iterator.get_next())
    assert tf.gfile.ListDirectory(".") == ["secret"]


def export(folder="model", sharded=False):
    with open("words.txt", "w") as words:
        words.write("cat\ndog\n")
    with tf.Graph().as_default(), tf.Session() as sess:
        word = tf.placeholder(tf.string, [None], name="word")
        ids = tf.contrib.lookup.index_table_from_file("words.txt").lookup(word)
        tf.gather(tf.Variable([5.0, 7.0]), ids, name="score")
        sess.run(tf.global_variables_initializer())
        tf.saved_model.simple_save(sess, folder, {"word": word}, {"id": ids}, legacy_init_op=tf.tables_initializer())
        tf.train.Saver(sharded=sharded).save(sess, "run/weights")


def load(folder="model"):
    sess = tf.Session(graph=tf.Graph(), confined=True, memory_limit=2**24)
    tf.saved_model.loader.load(sess, ["serve"], folder)
    return sess


def rewrite_model(change):
    with open("model/saved_model.pb", "rb") as file:
        data = file.read()
    model = messages.SavedModel.FromString(data)
    change(model.meta_graphs[0])
    with open("model/saved_model.pb", "wb") as file:
        file.write(model.SerializeToString())


def test_a_saved_model_loads_its_variables_and_assets_and_then_reads_no_more(tmp_path):
    export()
    os.symlink("model", "latest")
    for folder in ("model", "latest/", tmp_path / "model"):
        sess = load(folder)
        assert sess.run("score:0", {"word:0": ["dog", "cat"]}).tolist() == [7, 5]
    with pytest.raises(Denied, match="is neither the checkpoint"):
        sess.run("save/restore_all", {"save/Const:0": str(tmp_path / "model/variables/variables")})
    with pytest.raises(Denied, match=r"only within Saver\.restore"):
        sess.run("save/restore_all")


@pytest.mark.parametrize("sharded", [False, True])
def test_a_meta_graph_restores_from_the_path_that_the_user_gives(sharded):
    export(sharded=sharded)
    with tf.Session(confined=True) as sess:
        saver = tf.train.import_meta_graph("run/weights.meta")
        saver.restore(sess, "run/weights")
        assert sess.run("Variable:0").tolist() == [5, 7]
        with pytest.raises(Denied, match="Save"):
            saver.save(sess, "run/weights")


def test_a_restore_op_cannot_choose_another_checkpoint():
    export()

    def redirect(meta_graph):
        other = tf.constant("run/weights", name="other").op.node_def
        meta_graph.graph_def.node.add().MergeFromString(other.SerializeToString())
        for node in meta_graph.graph_def.node:
            if node.op == "RestoreV2":
                node.input[0] = "other"

    rewrite_model(redirect)
    with pytest.raises(Denied, match="'run/weights' is neither the checkpoint"):
        load()


def test_a_table_cannot_choose_another_file():
    export()
    rewrite_model(lambda meta_graph: meta_graph.collection_def.pop("saved_model_assets"))
    with pytest.raises(Denied, match=r"'words\.txt' is neither"):
        load()


def test_an_asset_cannot_climb_out_of_the_folder():
    export()

    def climb(meta_graph):
        packed = meta_graph.collection_def["saved_model_assets"].any_list.value[0]
        packed.value += b"\x12\x0c../../secret"  # A later `filename` replaces the first.

    rewrite_model(climb)
    with pytest.raises(Denied, match="leads out of the model's folder"):
        load()


@pytest.mark.parametrize("part", ["assets", "assets/words.txt", "variables", "variables/variables.data-00000-of-00001"])
def test_a_link_cannot_lead_out_of_the_folder(part):
    export()
    os.rename(f"model/{part}", "model_sibling")
    os.symlink(os.path.abspath("model_sibling"), f"model/{part}")
    with pytest.raises(Denied, match="leads out of the model's folder"):
        load()


def test_a_forged_unfinished_save_moves_and_makes_no_files():
    export()
    os.makedirs("home")
    os.rename("secret", "home/secret")
    staging = "run/graphmill_saving_1/.graphmill_"
    os.makedirs(os.path.dirname(staging))
    with open("run/checkpoint", "w") as state, open(staging + "whole", "w") as note:
        state.write('model_checkpoint_path: "graphmill_saving_1/weights"')
        note.write("weights/checkpoint")
    os.symlink(os.path.abspath("home"), staging + "links")
    os.symlink(os.path.abspath("home/made"), staging + "lock")
    assert tf.train.load_variable("run/weights", "Variable").tolist() == [5, 7]
    assert os.listdir("home") == ["secret"]


def test_the_command_limits_every_session():
    program = """import tensorflow as tf
for fetch in tf.read_file("secret"), tf.random_uniform([2**20]), tf.random_uniform([2**18]):
    try:
        print(tf.Session(confined=False, memory_limit=2**30).run(fetch).size)
    except tf.OpError as error:
        print(type(error).__name__)"""
    command = [sys.executable, "-m", "graphmill", "run", "--confined", "--memory-limit", "3M", "-c", program]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["PermissionDeniedError", "ResourceExhaustedError", "262144"]


def test_a_checkpoint_behind_a_link_is_not_even_listed():
    export()
    with tf.Graph().as_default(), tf.Session() as sess:
        sess.run(tf.Variable(1.0, name="private").initializer)
        tf.train.Saver().save(sess, "elsewhere/variables")
    shutil.rmtree("model/variables")
    os.symlink(os.path.abspath("elsewhere"), "model/variables")
    with pytest.raises(Denied, match="leads out of the model's folder"):
        load()


@pytest.mark.parametrize("note", ["../other/x/checkpoint", "weights/checkpoint"])
def test_a_forged_note_of_a_save_replaces_no_other_file(note):
    for path in ("other/notes.txt", "download/notes.txt", "download/graphmill_saving_1/notes.txt"):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(path)
    Path("download/graphmill_saving_1/.graphmill_whole").write_text(note)
    with tf.Session() as sess:
        sess.run(tf.Variable(1.0).initializer)
        tf.train.Saver().save(sess, "download/model")
    for path in ("other/notes.txt", "download/notes.txt"):
        assert Path(path).read_text() == path


def test_a_doubtful_setting_does_not_leave_a_session_open(monkeypatch):
    monkeypatch.setenv("GRAPHMILL_CONFINED", "true")
    with pytest.raises(ValueError, match="GRAPHMILL_CONFINED must be 0 or 1"):
        tf.Session()
