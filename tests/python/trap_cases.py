"""Checks on the TrapWarnings that a piece of a test gives."""

import contextlib
import linecache
import warnings

import graphmill
import graphmill.v1 as tf


@contextlib.contextmanager
def recorded():
    found = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield found
    found += [warning for warning in caught if warning.category is graphmill.TrapWarning]


@contextlib.contextmanager
def silence():
    with recorded() as found:
        yield
    assert [str(warning.message) for warning in found] == []


@contextlib.contextmanager
def one_warning(*facts):
    """Expects it at a line that ends in `# here`."""
    with recorded() as found:
        yield
    assert len(found) == 1, [str(warning.message) for warning in found]
    (warning,) = found
    message = str(warning.message)
    assert linecache.getline(warning.filename, warning.lineno).endswith("# here\n"), message
    assert f"{warning.filename}:{warning.lineno}" in message
    assert [fact for fact in facts if fact not in message] == [], message
    assert len(message.splitlines()) <= 20


def run(fetches, feeds=None, steps=1):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return [sess.run(fetches, feeds) for _ in range(steps)][-1]


def descend(loss, **options):
    return tf.train.GradientDescentOptimizer(0.01).minimize(loss, **options)


def repeat(make_op, count=3):
    """Returns a loop whose body runs the op that `make_op` returns."""

    def body(i):
        with tf.control_dependencies([make_op()]):
            return i + 1

    return tf.while_loop(lambda i: i < count, body, [0])
