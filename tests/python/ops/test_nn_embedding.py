import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import OpCase, Rejects, check_rows, fixed, integers, normal

EVERY_ID = fixed(np.int64([[7, 0, 3], [2, 5, 6], [1, 4, 7]]))
SHARDS = (normal(3, 2), normal(3, 2), normal(2, 2))


def dealt_in_turn(ids, *shards):
    return np.array([shards[i % 3][i // 3] for i in ids.flat]).reshape(*ids.shape, 2)


def clipped_rows(table, ids):
    return table[ids] / np.maximum(np.linalg.norm(table[ids], axis=-1, keepdims=True), 1)


test_lookups = check_rows(
    [
        OpCase(
            tf.nn.embedding_lookup,
            lambda table, ids: table[ids],
            samples=[
                (normal(5, 3), integers(0, 5, 2, 4)),
                (normal(5), integers(0, 5)),
                (normal(5, 3), integers(0, 5, 0)),
            ],
            rejects=[Rejects((normal(5, 3), fixed(np.int32([5]))), tf.errors.InvalidArgumentError, "5")],
        ),
        OpCase(
            lambda table, ids: tf.nn.embedding_lookup([table], ids, max_norm=1),
            clipped_rows,
            samples=[(normal(5, 2), integers(0, 5, 2, 4))],
            name="max_norm",
        ),
        OpCase(
            lambda ids, *shards: tf.nn.embedding_lookup(list(shards), ids),
            dealt_in_turn,
            samples=[(EVERY_ID, *SHARDS)],
            name="mod",
        ),
        OpCase(
            lambda ids, *shards: tf.nn.embedding_lookup(list(shards), ids, "div"),
            lambda ids, *shards: np.concatenate(shards)[ids],
            samples=[(EVERY_ID, *SHARDS)],
            name="div",
        ),
    ]
)


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("shard_count", [1, 2])
def test_gradients_are_sparse(use_resource, shard_count):
    shards = [tf.Variable(tf.ones([4, 2]), use_resource=use_resource) for _ in range(shard_count)]
    gradient = tf.gradients(tf.nn.embedding_lookup(shards, [2, 2]), shards)[0]
    assert isinstance(gradient, tf.IndexedSlices)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        assert session.run(gradient.indices).tolist() == [2 // shard_count] * 2


def test_an_unknown_strategy_is_refused():
    with pytest.raises(ValueError, match="'mod' or 'div'"):
        tf.nn.embedding_lookup([tf.ones([1]), tf.ones([1])], [0], "hash")
