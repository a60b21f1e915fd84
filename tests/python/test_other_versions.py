"""Names that TensorFlow 1.14 cannot check, since they came later, went earlier or need a TPU."""

import numpy as np
import pytest

import graphmill.v1 as tf

MATRICES = np.arange(24.0).reshape(2, 3, 4)


def run(fetches):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run(fetches)


@pytest.mark.parametrize("k", [-2, -1, 1, 3])
def test_any_diagonal_can_be_read_built_and_replaced(k):
    diagonals = np.diagonal(MATRICES, k, 1, 2)
    is_on = np.eye(3, 4, k, dtype=bool)
    np.testing.assert_array_equal(run(tf.matrix_diag_part(MATRICES, k=k)), diagonals)
    np.testing.assert_array_equal(run(tf.matrix_diag(diagonals, k=k)), [np.diag(each, k) for each in diagonals])
    built = tf.matrix_diag(diagonals, k=k, num_rows=3, num_cols=4, padding_value=9)
    np.testing.assert_array_equal(run(built), np.where(is_on, MATRICES, 9))
    replaced = tf.matrix_set_diag(MATRICES, -diagonals, k=k)
    assert replaced.shape == MATRICES.shape
    np.testing.assert_array_equal(run(replaced), np.where(is_on, -MATRICES, MATRICES))


def test_a_range_of_diagonals_has_the_highest_first():
    band = tf.matrix_diag_part(MATRICES[0], k=(-1, 2), padding_value=-1)
    assert run(band).tolist() == [[2, 7, -1], [1, 6, 11], [0, 5, 10], [4, 9, -1]]
    rebuilt = tf.matrix_diag(band, k=(-1, 2), num_cols=4)
    np.testing.assert_array_equal(run(rebuilt), np.triu(np.tril(MATRICES[0], 2), -1))


def test_a_diagonal_of_another_length_is_refused():
    with pytest.raises(tf.errors.InvalidArgumentError, match="does not fit k"):
        run(tf.matrix_set_diag(MATRICES[0], [1.0, 2.0], k=1))


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_the_full_factor_of_an_empty_matrix_is_the_identity(dtype):
    tall, wide = np.zeros([2, 3, 0], dtype), np.zeros([2, 0, 3], dtype)
    factors = [tf.qr(tall, True)[0], tf.svd(tall, True)[1], tf.svd(wide, True)[2]]
    np.testing.assert_array_equal(run(factors), np.broadcast_to(np.eye(3), [3, 2, 3, 3]))


def test_one_shard_trains_as_the_wrapped_optimizer_does():
    weight = tf.Variable(3.0)
    optimizer = tf.contrib.tpu.CrossShardOptimizer(tf.train.MomentumOptimizer(0.1, 0.9))
    step = optimizer.minimize(tf.tpu.cross_replica_sum(weight * weight))
    assert run([step, weight])[1] == pytest.approx(2.4)
    assert optimizer.variables() == [optimizer.get_slot(weight, "momentum")]


def test_a_mapped_function_makes_its_variables_once():
    rows = tf.vectorized_map(lambda row: row * tf.get_variable("scale", initializer=2.0), MATRICES.astype(np.float32))
    assert [variable.name for variable in tf.global_variables()] == ["scale:0"]
    np.testing.assert_array_equal(run(rows), 2 * MATRICES)


def test_a_decoder_function_for_training_runs_the_cell_over_its_inputs():
    seq2seq, cell = tf.contrib.seq2seq, tf.nn.rnn_cell.GRUCell(2)
    inputs, start = tf.constant(MATRICES / 24, tf.float32), tf.ones([2, 2])
    outputs, state, _ = seq2seq.dynamic_rnn_decoder(cell, seq2seq.simple_decoder_fn_train(start), inputs, [3, 2])
    ours, expected = run([(outputs, state), tf.nn.dynamic_rnn(cell, inputs, [3, 2], start)])
    for part, expected_part in zip(ours, expected):
        np.testing.assert_allclose(part, expected_part, rtol=1e-5)


@pytest.mark.parametrize("option", ["bahdanau", "luong"])
def test_decoder_functions_with_attention_follow_the_formula(option):
    seq2seq, cell = tf.contrib.seq2seq, tf.nn.rnn_cell.BasicRNNCell(4)
    memory, embeddings = np.sin(MATRICES).astype(np.float32), np.eye(4, dtype=np.float32)
    attention, start = seq2seq.prepare_attention(tf.constant(memory), option, 4), tf.constant(memory[:, -1])
    infer = seq2seq.attention_decoder_fn_inference(None, start, *attention, embeddings, 1, -1, 2, 4)
    inferred = seq2seq.dynamic_rnn_decoder(cell, infer)[0]
    symbols = tf.concat([[[1], [1]], tf.argmax(inferred, 2, output_type=tf.int32)[:, :-1]], 1)
    train = seq2seq.attention_decoder_fn_train(start, *attention)
    trained = seq2seq.dynamic_rnn_decoder(cell, train, tf.gather(embeddings, symbols), 3)[0]
    inferred, trained, weights = run([inferred, trained, {each.op.name: each for each in tf.global_variables()}])

    keys = memory @ weights["attention_keys/weights"]
    state, read, fed = memory[:, -1], np.zeros([2, 4]), embeddings[[1, 1]]
    for step in range(3):
        state = np.tanh(np.hstack([fed, read, state]) @ weights["rnn/basic_rnn_cell/kernel"])
        if option == "luong":
            shares = np.exp(np.einsum("btd,bd->bt", keys, state))
        else:
            query = state @ weights["attention_score/attnW"]
            shares = np.exp(np.tanh(keys + query[:, None]) @ weights["attention_score/attnV"])
        context = np.einsum("bt,btd->bd", shares / shares.sum(1, keepdims=True), memory)
        read = np.hstack([state, context]) @ weights["attention_construct/weights"]
        fed = embeddings[read.argmax(1)]
        np.testing.assert_allclose([inferred[:, step], trained[:, step]], [read, read], atol=1e-5)
    assert inferred.shape == (2, 3, 4)


def test_private_helpers_of_earlier_cells():
    helpers = tf.python.ops.rnn_cell_impl
    assert helpers._like_rnncell(tf.nn.rnn_cell.GRUCell(2))
    assert not helpers._like_rnncell(tf.layers.Dense(2))
    assert helpers._state_size_with_prefix(3, [None]) == [None, 3]
    assert helpers._concat(tf.placeholder(tf.int32, []), [2, 3], static=True) == [None, 2, 3]


def test_the_treebank_reader_numbers_words_and_cuts_windows(tmp_path):
    for part, text in {"train": " b a b \r\n c b a \n", "valid": " a z \n", "test": "c"}.items():
        (tmp_path / f"ptb.{part}.txt").write_bytes(text.encode())
    reader = tf.models.rnn.ptb.reader
    assert reader.ptb_raw_data(tmp_path) == ([0, 2, 0, 1, 3, 0, 2, 1], [2, 1], [3], 4)
    windows = [[[[0, 1], [5, 6]], [[1, 2], [6, 7]]], [[[2, 3], [7, 8]], [[3, 4], [8, 9]]]]
    np.testing.assert_array_equal(list(reader.ptb_iterator(range(11), 2, 2)), windows)
    np.testing.assert_array_equal(tf.contrib.learn.run_n(reader.ptb_producer(range(11), 2, 2), n=2), windows)


def test_settings_that_change_no_result_are_remembered():
    tf.config.optimizer.set_experimental_options({"remapping": False})
    tf.debugging.set_log_device_placement(True)
    assert tf.config.optimizer.get_experimental_options() == {"remapping": False}
    assert tf.debugging.get_log_device_placement()
    tf.debugging.set_log_device_placement(False)


def test_the_tanh_bijector_stays_finite_where_tanh_is_one():
    tanh, x = tf.contrib.distributions.bijectors.Tanh(), np.array([-0.3, 2.0, 30.0])
    np.testing.assert_allclose(run(tanh.forward_log_det_jacobian(x, 0)), -2 * np.log(np.cosh(x)))
    np.testing.assert_allclose(run(tanh.inverse(tanh.forward(x[:2]))), x[:2])


def test_recompute_grad_keeps_values_and_gradients():
    x = tf.constant(3.0)
    y = tf.recompute_grad(lambda x: x * x)(x)
    assert run([y, *tf.gradients(y, x)]) == [9, 6]
