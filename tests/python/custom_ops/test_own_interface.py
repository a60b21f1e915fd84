"""graphmill/custom_op.h, and loading libraries."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import graphmill.v1 as tf
from same_arrays import assert_same_array


@pytest.fixture(scope="module")
def library_path(compile_library):
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fvisibility=hidden", "-Wl,--no-undefined"]
    return compile_library(Path(__file__).with_name("own_ops.cc"), *flags, *tf.sysconfig.get_link_flags())


@pytest.fixture
def ops(library_path):
    with tf.Graph().as_default(), tf.Session():
        yield tf.load_op_library(library_path)


def test_a_kernel_serves_each_dtype_on_threads(ops):
    for dtype in (np.float32, np.float64):
        x = np.arange(1000, dtype=dtype)
        y = ops.vector_power(x)
        assert y.shape == [1000]
        assert_same_array(y.eval(), x**2)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"VectorPower 'bad': x\[400\] is negative"):
        ops.vector_power(np.r_[np.ones(400), -np.ones(600)], name="bad").eval()


def test_the_shape_rule_guards_both_the_graph_and_the_kernel(ops):
    with pytest.raises(ValueError, match=r"must have rank 1, but its shape is \[\?, 2\]"):
        ops.vector_power(tf.placeholder(tf.float32, [None, 2]))
    x = tf.placeholder(tf.float32)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)must have rank 1.*created at .*test_own_interface"):
        ops.vector_power(x).eval({x: 1})


def test_the_gradient_has_any_order_and_gives_way_to_pythons(ops):
    x = tf.constant([1.0, 2.0])
    (first,) = tf.gradients(ops.vector_power(x, exponent=3), x)
    np.testing.assert_allclose([first.eval(), tf.gradients(first, x)[0].eval()], [[3, 12], [6, 12]])
    with tf.get_default_graph().gradient_override_map({"VectorPower": "Identity"}):
        np.testing.assert_allclose(tf.gradients(ops.vector_power(x), x)[0].eval(), [1, 1])


def test_strings_pass_both_ways(ops):
    assert ops.PickWords(words=[b"a\0b", b""], positions=[1, 0], suffix="!").eval().tolist() == [b"!", b"a\0b!"]


def test_a_confined_session_runs_no_op_of_a_library(ops):
    with pytest.raises(tf.errors.PermissionDeniedError, match="is confined"):
        tf.Session(confined=True).run(ops.count_runs(5))


def test_state_belongs_to_a_node_and_a_session(ops):
    first, second = ops.count_runs(5), ops.count_runs(5)
    assert [first.eval(), first.eval(), second.eval(), tf.Session().run(first)] == [5, 6, 5, 5]


def test_an_op_runs_in_loops_datasets_and_imported_graphs(ops):
    squared = tf.while_loop(lambda x: x[0] < 100, ops.vector_power, [tf.constant([2.0])])
    assert squared.eval() == [256]
    dataset = tf.data.Dataset.from_tensors([3.0]).map(ops.vector_power)
    assert dataset.make_one_shot_iterator().get_next().eval() == [9]
    (imported,) = tf.import_graph_def(tf.get_default_graph().as_graph_def(), return_elements=[squared.name])
    assert imported.eval() == [256]


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        ("dtype", tf.errors.InvalidArgumentError, "uses a tensor of float32 as float64"),
        ("input", tf.errors.InvalidArgumentError, "no input 1"),
        ("attribute", tf.errors.InvalidArgumentError, "'mistake' is read as another kind"),
        ("shape", tf.errors.InvalidArgumentError, "a shape that is fully known"),
        ("memory", tf.errors.ResourceExhaustedError, "out of memory"),
        ("exception", tf.errors.UnknownError, "its own words"),
        ("nothing", tf.errors.InternalError, "did not make output 0"),
    ],
)
def test_a_faulty_kernel_fails_its_run(ops, mistake, error, words):
    with pytest.raises(error, match=words):
        ops.faulty(1.0, mistake).eval()


def test_a_faulty_gradient_names_its_node(ops):
    x = tf.constant(1.0)
    with pytest.raises(ValueError, match="Faulty 'Faulty': its gradient computes with an empty Value"):
        tf.gradients(ops.faulty(x, ""), x)


def test_a_library_loads_once_and_its_names_are_then_taken(ops, library_path, tmp_path):
    assert tf.load_op_library(str(library_path)) is ops
    assert tf.load_library(str(library_path.parent)) is None
    assert [op.name for op in ops.OP_LIST.op] == ["VectorPower", "PickWords", "CountRuns", "Faulty"]
    copy = tmp_path / "copy.so"
    copy.write_bytes(library_path.read_bytes())
    with pytest.raises(tf.errors.AlreadyExistsError, match="VectorPower"):
        tf.load_op_library(copy)


def test_what_is_no_library_is_not_found(tmp_path, monkeypatch):
    with pytest.raises(tf.errors.NotFoundError, match="No such file"):
        tf.load_op_library(tmp_path / "missing.so")
    with pytest.raises(FileNotFoundError):
        tf.load_library(tmp_path / "missing.so")
    with pytest.raises(tf.errors.NotFoundError, match="defines no ops"):
        tf.load_op_library("libm.so.6")
    monkeypatch.chdir(tmp_path)
    Path("text.so").write_text("not a library")
    with pytest.raises(tf.errors.NotFoundError, match=r"say '\./text\.so'"):
        tf.load_op_library("text.so")


def test_a_library_for_tensorflow_is_refused_with_a_command_that_works(compile_library, tmp_path):
    foreign = tmp_path / "foreign.cc"
    foreign.write_text("namespace tensorflow { extern int DEVICE_CPU; }\nint* device = &tensorflow::DEVICE_CPU;")
    folder = tmp_path / "it's $HOME"
    folder.mkdir()
    library = compile_library(foreign).rename(folder / "old.so")
    (folder / "ops.cpp").write_text(
        "#include <graphmill/custom_op.h>  // In place of REGISTER_OP, which takes longer to compile.\n"
        'graphmill::op::Op good("NeverRegistered", "() -> ()"), bad("BadSchema", "(x: float) -> ()");'
    )
    with pytest.raises(tf.errors.NotFoundError, match="was built for TensorFlow") as refusal:
        tf.load_op_library(library)
    subprocess.run(refusal.value.message.splitlines()[-1], shell=True, check=True)

    with pytest.raises(tf.errors.InvalidArgumentError, match=r"'BadSchema'.* the type float"):
        tf.load_op_library(library)
    assert not hasattr(tf.raw_ops, "NeverRegistered")
