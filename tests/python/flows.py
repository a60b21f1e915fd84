"""Two ways to build one program: with loops and branches in the graph, and unrolled by Python."""

import numpy as np

import graphmill.v1 as tf


class InGraph:
    @staticmethod
    def loop(count, step, *state, loose=False, **options):
        """Returns the state after `state = step(i, *state)` for i below count. If `loose`, shapes may change."""
        if loose:
            options["shape_invariants"] = [tf.TensorShape([])] + [tf.TensorShape([None] * x.shape.ndims) for x in state]
        return tf.while_loop(lambda i, *_: i < count, lambda i, *s: (i + 1, *step(i, *s)), [0, *state], **options)[1:]

    @staticmethod
    def branch(predicate, if_true, if_false):
        if isinstance(predicate, bool):
            predicate = tf.placeholder_with_default(predicate, [])
        return tf.cond(predicate, if_true, if_false, strict=True)


class Unrolled:
    @staticmethod
    def loop(count, step, *state, **_):
        for i in range(count):
            state = step(i, *state)
        return tuple(state)

    @staticmethod
    def branch(predicate, if_true, if_false):
        return if_true() if predicate else if_false()


def session(optimize=True):
    config = tf.ConfigProto()
    if not optimize:
        config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    started = tf.Session(config=config)
    started.run(tf.global_variables_initializer())
    return started


def derivatives(results, inputs, order):
    """Returns the results, their gradients, the gradients of those, and so on: a list for each order."""
    levels = [list(results)]
    for _ in range(order):
        # Each tensor has its own weight and its own slope at each element, so that mixing two up shows.
        total = tf.add_n([tf.reduce_sum(tf.sin(y / (k + 2.0) + k)) for k, y in enumerate(levels[-1])])
        levels.append([tf.convert_to_tensor(g) for g in tf.gradients(total, inputs, unconnected_gradients="zero")])
    return levels


def assert_levels_match(found, expected):
    for order, (ours, theirs) in enumerate(zip(found, expected)):
        for position, (value, wanted) in enumerate(zip(ours, theirs)):
            label = f"derivative {order}, tensor {position}"
            assert np.shape(value) == np.shape(wanted), label
            np.testing.assert_allclose(value, wanted, rtol=1e-8, atol=1e-11, err_msg=label)
