"""Ops that only files hold: those of the first checkpoints, of text models, and of TensorFlow after 1.14."""

import numpy as np
import pytest

import graphmill.v1 as tf

raw = tf.raw_ops


def run(fetches):
    with tf.Session() as sess:
        return tf.nest.map_structure(lambda value: np.asarray(value).tolist(), sess.run(fetches))


def test_the_first_save_and_restore_ops(tmp_path):
    path = str(tmp_path / "model")
    tf.Session().run(raw.Save(filename=path, tensor_names=["a", "b"], data=[tf.eye(2), tf.constant("text")]))
    assert run(raw.Restore(file_pattern=path, tensor_name="b", dt=tf.string)) == b"text"
    assert run(raw.RestoreSlice(file_pattern=path, tensor_name="a", shape_and_slice="2 2 1,1:-", dt=tf.float32)) == [
        [0, 1]
    ]
    with pytest.raises(tf.errors.InvalidArgumentError, match="'a' holds float32"):
        run(raw.Restore(file_pattern=path, tensor_name="a", dt=tf.int32))


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("abc,cde->abde", [(2, 3, 4), (4, 2, 5)]),
        ("aecd,abcd->acbe", [(2, 3, 4, 5), (2, 6, 4, 5)]),
        ("...ij,...jk->...ki", [(3, 1, 2, 4), (5, 4, 3)]),
        ("ab,c->c", [(2, 3), (4,)]),
        ("a...b->...a", [(2, 3, 4, 5)]),
    ],
)
def test_einsum_and_its_gradients(equation, shapes):
    arrays = [np.random.RandomState(i).randn(*shape) for i, shape in enumerate(shapes)]
    inputs = list(map(tf.constant, arrays))
    result = raw.Einsum(inputs=inputs, equation=equation)
    expected = np.einsum(equation, *arrays)
    np.testing.assert_allclose(run(result), expected)
    for i, gradient in enumerate(run(tf.gradients(result, inputs, [tf.constant(expected)]))):
        step = np.random.RandomState(7).randn(*shapes[i])
        change = np.einsum(equation, *arrays[:i], step, *arrays[i + 1 :])
        np.testing.assert_allclose(np.sum(gradient * step), np.sum(change * expected))


def test_einsum_takes_diagonals_and_refuses_misfits():
    matrix = tf.constant([[1.0, 2], [3, 4]])
    assert run([raw.Einsum(inputs=[matrix], equation=equation) for equation in ("ii->i", "ii->")]) == [[1, 4], 5]
    for equation in ("i->i", "ijk->i", "ij->k", "ij,jk->ik", "ij", "i1->i"):
        with pytest.raises(ValueError, match="Einsum"):
            raw.Einsum(inputs=[matrix], equation=equation)


@pytest.mark.parametrize(
    ("sigma", "indices", "scores"), [(0, [0, 2, 0], [0.9, 0.7, 0]), (0.5, [0, 2, 1], [0.9, 0.7, 0.8 * np.exp(-0.64)])]
)
def test_suppression_with_scores(sigma, indices, scores):
    found = raw.NonMaxSuppressionV5(
        boxes=[[0.0, 0, 1, 1], [0, 0, 1, 0.8], [2, 2, 3, 3]],
        scores=[0.9, 0.8, 0.7],
        max_output_size=3,
        iou_threshold=0.5,
        score_threshold=0.0,
        soft_nms_sigma=float(sigma),
        pad_to_max_output_size=True,
    )
    assert run(list(found)) == [indices, pytest.approx(scores), np.count_nonzero(scores)]


def test_parse_example_v2_takes_a_record_or_a_batch():
    example = tf.train.Example()
    example.features.feature["words"].int64_list.value.extend([4, 5])
    record = example.SerializeToString()
    nothing = tf.constant([], tf.string)
    for records, positions, dense in ((record, [[0], [1]], [7]), ([record], [[0, 0], [0, 1]], [[7]])):
        parsed = raw.ParseExampleV2(
            serialized=records,
            names=nothing,
            sparse_keys=["words"],
            dense_keys=["age"],
            ragged_keys=nothing,
            dense_defaults=[tf.constant([7.0])],
            num_sparse=1,
            sparse_types=[tf.int64],
            dense_shapes=[[1]],
            ragged_value_types=[],
            ragged_split_types=[],
        )
        assert run([parsed.sparse_indices, parsed.sparse_values, parsed.dense_values]) == [
            [positions],
            [[4, 5]],
            [dense],
        ]


def test_ragged_ops():
    splits, values = raw.RaggedRange(starts=[1, 5, 7], limits=[4, 5, 8], deltas=2)
    assert run([splits, values]) == [[0, 2, 2, 3], [1, 3, 7]]
    sparse = raw.RaggedTensorToSparse(rt_nested_splits=[splits], rt_dense_values=values[:, None])
    assert run(list(sparse)) == [[[0, 0, 0], [0, 1, 0], [2, 0, 0]], [1, 3, 7], [3, 2, 1]]

    def gather(indices, values=values):
        return run(
            list(
                raw.RaggedGather(
                    params_nested_splits=[splits],
                    params_dense_values=values,
                    indices=indices,
                    OUTPUT_RAGGED_RANK=np.ndim(indices),
                )
            )
        )

    assert gather([[2, 0], [1, 2]]) == [[[0, 2, 4], [0, 1, 3, 3, 4]], [7, 1, 3, 7]]
    assert gather(0) == [[], [1, 3]]
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"3 is not in \[0, 3\)"):
        gather([3])
    with pytest.raises(tf.errors.InvalidArgumentError, match="must rise from 0 to 2"):
        gather([0], values[:2])
