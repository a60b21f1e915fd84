"""What the compiler makes of common steps, read from the listing of a plan."""

import re

import numpy as np

import graphmill.v1 as tf
from op_case import unoptimised_session


def listing(fetches, feeds, make_session=tf.Session):
    with make_session() as session:
        session.run(tf.global_variables_initializer())
        session.run(fetches, feeds)
        return session._describe(fetches, feeds)


def kernels(text):
    """Returns the names of each kernel's members; one that overwrites a variable ends in "!"."""
    lines = re.findall(r"^kernel (.*)", text.replace("(in place)", "!"), re.MULTILINE)
    return [re.sub(r"%\d+", "", line).split() for line in lines]


def arena_bytes(text):
    return max(int(size) for size in re.findall(r"^arena (\d+)", text, re.MULTILINE))


def ones(*shape):
    return np.ones(shape, np.float32)


def test_adam_updates_a_variable_and_its_slots_in_one_pass():
    gradient = tf.placeholder(tf.float32)
    step = tf.train.AdamOptimizer().apply_gradients([(gradient, tf.Variable(ones(50, 7)))])
    text = listing(step, {gradient: ones(50, 7)})
    assert 3 in [sum(member.endswith("!") for member in kernel) for kernel in kernels(text)]
    assert arena_bytes(text) < ones(50, 7).nbytes


def test_a_sparse_update_copies_no_table():
    table, rows = tf.Variable(ones(5000, 7)), tf.placeholder(tf.int32, [None])
    step = tf.train.AdagradOptimizer(0.1).minimize(tf.square(tf.nn.embedding_lookup(table, rows)))
    text = listing(step, {rows: [1, 2, 2]})
    assert re.findall(r"\[5000, 7\] = (?!input)(\w+)", text) == ["scatter_replace"] * 2
    assert kernels(text).count(["scatter_replace!"]) == 2


def dense_layer():
    x = tf.placeholder(tf.float32, [None, 5])
    return tf.tanh(tf.nn.bias_add(x @ tf.Variable(ones(5, 7)), tf.Variable(ones(7)))), {x: ones(3, 5)}


def test_a_product_takes_its_bias_and_activation():
    assert kernels(listing(*dense_layer())) == [["matmul", "add", "tanh"]]


def test_the_switch_turns_fusing_off():
    assert kernels(listing(*dense_layer(), unoptimised_session)) == [["matmul"], ["add"], ["tanh"]]


def test_maps_join_the_reduction_that_takes_them():
    x = tf.placeholder(tf.float32)
    assert len(kernels(listing(tf.reduce_sum(tf.exp(x - 1)), {x: ones(4, 9)}))) == 1


def test_shape_arithmetic_and_views_take_no_kernel():
    x = tf.placeholder(tf.float32)
    flat = tf.reshape(tf.transpose(x), tf.stack([tf.shape(x)[0] * 2, tf.size(x) // (tf.shape(x)[0] * 2)]))
    text = listing(tf.exp(flat), {x: ones(3, 4)})
    assert kernels(text) == [["exp"]]
    assert text.count("segment") == 1


def test_twins_are_computed_once():
    x = tf.placeholder(tf.float32)
    assert kernels(listing(tf.exp(x) - tf.exp(x), {x: ones(3)})) == [["exp", "sub"]]


def test_the_offset_of_a_slice_is_no_part_of_the_program():
    x, offset = tf.placeholder(tf.float32, [None, 5]), tf.placeholder(tf.int32, [])
    for part in (x[offset], x[offset : offset + 2], tf.slice(x, [offset, 0], [2, 5])):
        result = tf.exp(part)
        assert listing(result, {x: ones(9, 5), offset: 1}) == listing(result, {x: ones(9, 5), offset: 4})


def test_a_long_chain_reuses_the_arena():
    x = y = tf.placeholder(tf.float32)
    for _ in range(30):
        y = y @ x
    assert arena_bytes(listing(y, {x: ones(16, 16)})) <= 2 * ones(16, 16).nbytes
