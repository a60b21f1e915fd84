"""Names and argument orders of TensorFlow 0.x, against NumPy or the same call in its 1.x form."""

import numpy as np
import pytest

import graphmill.v1 as tf

X = np.arange(12, dtype=np.float32).reshape(2, 6)


@pytest.fixture(autouse=True)
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def assert_same(old, new):
    session = tf.get_default_session()
    session.run(tf.global_variables_initializer())
    old, new = session.run([tf.convert_to_tensor(old), tf.convert_to_tensor(new)])
    assert old.shape == new.shape
    np.testing.assert_allclose(old, new, rtol=1e-5)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: tf.concat(1, values=[X, X]), np.hstack([X, X])),
        (lambda: tf.concat(concat_dim=0, values=[X, X], name="joined"), np.vstack([X, X])),
        (lambda: tf.split(1, 3, value=X), np.stack(np.split(X, 3, 1))),
        (lambda: tf.split(split_dim=1, num_split=2, value=X), np.stack(np.split(X, 2, 1))),
        (lambda: tf.split_v(X, [1, 5], 1)[1], X[:, 1:]),
        (lambda: tf.reverse(X, [False, True]), X[:, ::-1]),
        (lambda: tf.reverse(X, dims=[False, False]), X),
        (lambda: tf.sparse_tensor_to_dense(tf.SparseTensor([[1]], [5], shape=[3])), [0, 5, 0]),
        (lambda: tf.zeros_initializer([2, 3]), np.zeros([2, 3])),
        (lambda: tf.ones_initializer(shape=[2], dtype=tf.int32) // 2, [0, 0]),
        (lambda: tf.image.resize_images(X[..., None], 4, 6, method=1), np.repeat(X, 2, 0)[..., None]),
        (lambda: tf.select(X > 3, X, -X), np.where(X > 3, X, -X)),
        (lambda: tf.inv(X + 1), 1 / (X + 1)),
        (lambda: tf.neg(X), -X),
        (lambda: tf.complex_abs(tf.constant(3 + 4j)), 5),
        (lambda: tf.list_diff([1, 2, 3], [2])[0], [1, 3]),
        (lambda: tf.listdiff([1, 2, 3], [2])[1], [0, 2]),
        (lambda: tf.batch_matrix_transpose(X), X.T),
        (lambda: tf.batch_matrix_diag_part(tf.batch_matrix_diag(X)), X),
        (lambda: tf.batch_matrix_band_part(X, 0, -1), np.triu(X)),
        (lambda: tf.batch_svd(X[None], compute_uv=False), [np.linalg.svd(X, compute_uv=False)]),
        (lambda: tf.batch_matrix_inverse([[[2.0, 0.0], [0.0, 4.0]]]), [np.diag([0.5, 0.25])]),
        (lambda: tf.batch_fft(X.astype(np.complex64))[:, 0], X.sum(1)),
        (lambda: tf.image.per_image_whitening(X[..., None]), ((X - X.mean()) / X.std())[..., None]),
        (lambda: tf.contrib.nccl.all_sum([tf.constant(X), tf.constant(X)]), [2 * X, 2 * X]),
    ],
)
def test_an_old_call_gives_its_value(call, expected):
    assert_same(call(), np.asarray(expected))


def test_a_call_that_fits_neither_signature_keeps_its_own_error():
    with pytest.raises(TypeError, match="concat_dim"):
        tf.concat([X, X], axis=0, concat_dim=1)


def test_a_resize_method_is_not_taken_for_a_width():
    with pytest.raises(ValueError, match="size"):
        tf.image.resize_images(X[..., None], 4, tf.image.ResizeMethod.BICUBIC)


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize(
    ("loss", "make_labels"),
    [
        (tf.nn.softmax_cross_entropy_with_logits, lambda _: tf.one_hot([1, 4], 6)),
        (tf.nn.sigmoid_cross_entropy_with_logits, lambda logits: 0.9 * tf.ones_like(logits)),
        (tf.nn.sparse_softmax_cross_entropy_with_logits, lambda logits: tf.argmin(logits, 1)),
    ],
)
def test_unnamed_logits_come_first_if_only_they_are_learned(loss, make_labels, use_resource):
    logits = tf.Variable(X, use_resource=use_resource) / 10
    labels = make_labels(logits)
    assert_same(loss(logits, labels), loss(labels=labels, logits=logits))
    for in_doubt in [(labels, logits), (logits, tf.nn.softmax(logits)), (X, labels)]:
        with pytest.raises(ValueError, match="named arguments"):
            loss(*in_doubt)


def test_targets_are_labels():
    loss = tf.nn.sigmoid_cross_entropy_with_logits
    assert_same(loss(X, targets=X / 12), loss(logits=X, labels=X / 12))


@pytest.mark.parametrize("loss", [tf.nn.nce_loss, tf.nn.sampled_softmax_loss])
def test_sampled_losses_take_the_inputs_first(loss):
    weights, biases, labels = tf.constant(np.vstack([X, -X]) / 50), tf.zeros([4]), tf.constant([[0], [3]])
    samples = {"sampled_values": ([1, 2], [[0.5], [0.5]], [0.5, 0.5])}
    assert_same(loss(weights, biases, X, labels, 2, 4, **samples), loss(weights, biases, labels, X, 2, 4, **samples))


def test_ctc_loss_takes_the_inputs_first():
    labels, logits = tf.SparseTensor([[0, 0]], [1], [1, 1]), X.reshape(4, 1, 3)
    assert_same(tf.nn.ctc_loss(logits, labels, [4]), tf.nn.ctc_loss(labels, logits, [4]))


def test_linear_has_its_old_variables():
    with tf.variable_scope("cell", initializer=tf.ones_initializer()):
        mapped = tf.nn.rnn_cell._linear([tf.constant(X), tf.constant(X)], 1, True, 0.5)
    assert [variable.name for variable in tf.global_variables()] == ["cell/Linear/Matrix:0", "cell/Linear/Bias:0"]
    assert_same(mapped, 2 * X.sum(1, keepdims=True) + 0.5)


def test_recurrent_networks_have_their_old_names():
    assert tf.nn.rnn is tf.python.ops.rnn.rnn is tf.nn.static_rnn
    assert tf.nn.bidirectional_rnn is tf.nn.static_bidirectional_rnn
    assert tf.nn.rnn_cell.OutputProjectionWrapper is tf.contrib.rnn.OutputProjectionWrapper


def test_a_cells_variables_answer_to_their_old_names():
    with tf.variable_scope("net") as scope:
        for cell in (tf.nn.rnn_cell.BasicLSTMCell(2), tf.nn.rnn_cell.GRUCell(2)):
            tf.nn.dynamic_rnn(cell, X[None], dtype=tf.float32, scope=scope)
        scope.reuse_variables()
        assert tf.get_variable("basic_lstm_cell/weights").op.name == "net/basic_lstm_cell/kernel"
        assert tf.get_variable("GRUCell/Gates/Linear/Bias").op.name == "net/gru_cell/gates/bias"
        with pytest.raises(ValueError, match="net/LSTMCell/W_0 does not exist"):
            tf.get_variable("LSTMCell/W_0")
