"""The parts of tf.contrib that the reference cannot record: it needs a GPU or ffmpeg for them, or has other rules."""

import io
import shutil
import wave

import numpy as np
import pytest

import graphmill.v1 as tf


def run(tensors):
    with tf.Session() as sess:
        return sess.run(tensors)


@pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="needs the ffmpeg program")
def test_ffmpeg_decodes_a_sound_and_gives_nothing_for_other_bytes():
    samples = np.arange(-400, 400, dtype="<i2").reshape(-1, 2) * 50
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((2, 2, 8000, 0, "NONE", ""))
        sound.writeframes(samples.tobytes())
    decode = tf.contrib.ffmpeg.decode_audio

    np.testing.assert_array_equal(run(decode(file.getvalue(), "wav", 8000, 2)), samples / 32768)
    assert run(decode(file.getvalue(), "WAV", 4000, 1, stream="0")).shape == (200, 1)
    assert run(decode(b"no sound", "wav", 8000, 2)).shape == (0, 2)


def test_ffmpeg_is_not_started_for_an_unknown_format():
    with pytest.raises(tf.errors.InvalidArgumentError, match="one of the formats"):
        run(tf.contrib.ffmpeg.decode_audio(b"", "flac", 8000, 1))


def test_the_peak_of_memory_counts_an_array_in_bytes():
    held = np.ones(10_000_000)
    assert held.nbytes < run(tf.contrib.memory_stats.MaxBytesInUse()) < 10_000 * held.nbytes


def test_graph_replace_refuses_a_loop():
    start = tf.constant(1)
    end = tf.while_loop(lambda x: x < 9, lambda x: x * 2, [start])
    with pytest.raises(ValueError, match="cannot copy the while loop"):
        tf.contrib.graph_editor.graph_replace(end, {start: tf.constant(3)})


def test_graph_replace_copies_a_branch():
    x = tf.constant(1.0)
    y = tf.cond(x > 0, lambda: x * 2, lambda: x - 5)
    assert run(tf.contrib.graph_editor.graph_replace(y, {x: tf.constant(-1.0)})) == -6


@pytest.mark.parametrize("path", ["nn.seq2seq", "python.ops.seq2seq", "models.rnn.seq2seq"])
def test_a_loss_function_of_version_zero_gets_the_logits_first(path):
    seq2seq = tf
    for name in path.split("."):
        seq2seq = getattr(seq2seq, name)
    logits, targets, weights = [tf.constant([[2.0, 3.0]])], [tf.constant([1])], [tf.ones([1])]
    loss = seq2seq.sequence_loss(logits, targets, weights, softmax_loss_function=lambda inputs, labels: inputs[:, 1])
    assert run(loss) == 3


def test_a_download_lands_whole_or_not_at_all(tmp_path):
    download = tf.contrib.learn.datasets.base.maybe_download
    source, folder = tmp_path / "source", tmp_path / "data"
    with pytest.raises(OSError, match="could not be fetched"):
        download("copy", str(folder), source.as_uri())
    assert list(folder.iterdir()) == []

    source.write_bytes(b"digits")
    assert download("copy", str(folder), source.as_uri()) == str(folder / "copy")
    assert (folder / "copy").read_bytes() == b"digits"


def test_a_mini_batch_centre_is_the_mean_of_its_start_and_all_its_points():
    # TensorFlow's read of the counts races with their update.
    kmeans = tf.contrib.factorization.KMeans(
        tf.constant([[1.0], [2.0], [9.0]]), 2, [[0.0], [12.0]], use_mini_batch=True
    )
    *_, initialize, step = kmeans.training_graph()
    with tf.Session() as sess:
        for op in (tf.global_variables_initializer(), initialize, step, step):
            sess.run(op)
        np.testing.assert_allclose(sess.run("clusters:0"), [[6 / 5], [30 / 3]], rtol=1e-6)
