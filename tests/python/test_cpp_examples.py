"""Installs the C++ package into a temporary prefix, builds examples/cpp against it, and runs the programs."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import graphmill.v1 as tf

ROOT = Path(__file__).resolve().parents[2]


def run(*command, stdin=None):
    process = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300, check=False)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def serve(programs, model, points):
    lines = "\r\n".join(f"{x} {y}" for x, y in points)
    return np.loadtxt(run(programs / "serve", model, stdin=lines).splitlines())


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    installed = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", ROOT / "build", "--component", "cpp", "--prefix", installed)
    return installed.rename(installed.with_name("moved"))


@pytest.fixture(scope="module")
def programs(prefix, tmp_path_factory):
    build = tmp_path_factory.mktemp("examples")
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wshadow=local -Werror"]
    run("cmake", "-S", ROOT / "examples/cpp", "-B", build, "-G", "Ninja", *options)
    run("cmake", "--build", build)
    return build


def test_the_headers_include_only_each_other_and_the_standard_library(prefix):
    source = "".join(header.read_text() for header in (prefix / "include/graphmill").rglob("*.h"))
    included = set(re.findall(r'#include ["<](.*)[">]', source))
    assert "graphmill/session.h" in included
    assert not {name for name in included if "/" in name and not (prefix / "include" / name).exists()}


def test_a_classifier_is_trained_resumed_and_served(programs, tmp_path):
    first = re.findall(r"accuracy (.*)", run(programs / "train", tmp_path))
    assert float(first[0]) < 0.6
    assert float(first[1]) > 0.97
    assert re.findall(r"accuracy (.*)", run(programs / "train", tmp_path))[0] == first[1]

    angles = 2 * np.pi * np.arange(3) / 3 + 4 * 0.6
    points = 0.6 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    probabilities = serve(programs, tmp_path / "frozen.pb", points)
    np.testing.assert_allclose(probabilities, np.eye(3), atol=0.05)

    weights = tf.train.load_checkpoint(str(tmp_path)).get_tensor
    hidden = np.maximum(points @ weights("hidden/kernel") + weights("hidden/bias"), 0)
    scores = np.exp(hidden @ weights("top/kernel") + weights("top/bias"))
    np.testing.assert_allclose(probabilities, scores / scores.sum(axis=1, keepdims=True), rtol=1e-4)


def test_a_saved_model_is_served_with_its_variables_and_assets(programs, tmp_path):
    vocabulary = tmp_path / "words.txt"
    vocabulary.write_text("zero\none\ntwo\n")
    with tf.Graph().as_default(), tf.Session() as session:
        points = tf.placeholder(tf.float32, [None, 2])
        kernel = tf.get_variable("kernel", initializer=[[1.0, 2.0], [3.0, 4.0]], use_resource=True)
        two = tf.contrib.lookup.index_table_from_file(str(vocabulary)).lookup(tf.constant("two"))
        result = tf.matmul(points, kernel) * tf.cast(two, tf.float32)
        session.run(tf.global_variables_initializer())
        folder = str(tmp_path / "model")
        inputs, outputs = {"points": points}, {"probabilities": result, "other": two}
        tf.saved_model.simple_save(session, folder, inputs, outputs, legacy_init_op=tf.tables_initializer())
    vocabulary.unlink()
    np.testing.assert_array_equal(serve(programs, folder, [(1, 0), (1, 1)]), [[2, 4], [8, 12]])
