"""Programs with loops and branches, which can be built in the graph or unrolled."""

import numpy as np

import graphmill.v1 as tf
from flows import InGraph, Unrolled

STEPS = 11  # Enough for the executor to settle into its steady form.
TOKENS = np.random.RandomState(1).randint(0, STEPS, (STEPS, 2))
PROGRAMS = []


def program(function):
    """A program takes a flow, a count, and x[STEPS, 3], h[2, 3] and w[3, 3]. It returns a tuple of tensors."""
    PROGRAMS.append(function)
    return function


def real(i):
    return tf.cast(i, tf.float64)


@program
def elementwise(flow, n, x, h, w):
    return flow.loop(n, lambda i, a: [tf.sin(a) * w[0] + 0.1 * real(i)], h)


@program
def recurrence(flow, n, x, h, w):
    return flow.loop(n, lambda t, a: [tf.tanh(tf.matmul(a, w) + x[t])], h)


@program
def transposed_products(flow, n, x, h, w):
    def step(_, a, b):
        return tf.tanh(tf.matmul(a, w, transpose_b=True)), tf.sin(tf.matmul(b, w, transpose_a=True))

    return flow.loop(n, step, h, w)


@program
def one_weight_used_three_ways(flow, n, x, h, w):
    return flow.loop(n, lambda _, a: [tf.tanh(tf.matmul(tf.sin(tf.matmul(a, w)), w) + w[1])], h)


@program
def product_of_invariants(flow, n, x, h, w):
    return flow.loop(n, lambda _, a: [tf.sin(a + tf.matmul(h, w)) * tf.exp(-w[0] * w[1])], h)


@program
def gathered_rows(flow, n, x, h, w):
    return flow.loop(n, lambda t, a: [tf.tanh(a * tf.gather(x, tf.gather(TOKENS, t)) + 0.5)], h)


@program
def gathered_and_dense(flow, n, x, h, w):
    return flow.loop(n, lambda t, a: [tf.sin(a + tf.gather(x, t)) * tf.reduce_mean(x, 0)], h)


@program
def gathers_from_its_state(flow, n, x, h, w):
    return flow.loop(n, lambda t, a: [tf.sin(a + tf.gather(a, [t % 3]))], w)


@program
def gather_in_a_branch(flow, n, x, h, w):
    def step(t, a):
        return flow.branch(t % 3 < 1, lambda: [tf.sin(a * tf.gather(x, [t, 0]))], lambda: [a * w[0]])

    return flow.loop(n, step, h)


@program
def swapped_variables(flow, n, x, h, w):
    return flow.loop(n, lambda _, a, b, c: (b, c, a), h, h * w[0], tf.sin(h))


@program
def duplicated_variables(flow, n, x, h, w):
    def step(_, a, b):
        both = tf.sin(a * w[0] + b)
        return both, both

    return flow.loop(n, step, h, h)


@program
def unchanged_replaced_and_unused_variables(flow, n, x, h, w):
    return flow.loop(n, lambda _, a, b, c, d: (a, h * 2, tf.sin(a * b + c), d * c), h, h, h, h)[:3]


@program
def previous_state(flow, n, x, h, w):
    return flow.loop(n, lambda _, old, new: (new, tf.sin(old + new * w[2])), h, x[:2])


@program
def branch_in_a_loop(flow, n, x, h, w):
    def step(i, a):
        return flow.branch(i % 3 < 1, lambda: [tf.tanh(tf.matmul(a, w))], lambda: [tf.sin(a) + x[i]])

    return flow.loop(n, step, h)


@program
def branch_first_taken_late(flow, n, x, h, w):
    return flow.loop(n, lambda i, a: flow.branch(i > 8, lambda: [tf.sin(a * tf.exp(w[0]))], lambda: [a]), h)


@program
def nested_branches_in_a_loop(flow, n, x, h, w):
    def step(i, a):
        def inner():
            return flow.branch(i % 3 < 1, lambda: [tf.sin(a * x[i])], lambda: [h])

        return flow.branch(i % 2 < 1, inner, lambda: [tf.cos(a) * w[1]])

    return flow.loop(n, step, h)


@program
def invariant_predicate(flow, n, x, h, w):
    is_long = n > 5
    return flow.loop(n, lambda _, a: flow.branch(is_long, lambda: [tf.sin(a * w[0])], lambda: [tf.cos(a + h)]), h)


@program
def loops_in_branches(flow, n, x, h, w):
    return flow.branch(n > 5, lambda: recurrence(flow, n, x, h, w), lambda: gathered_rows(flow, n, x, h, w))


@program
def loop_in_a_branch_in_a_loop(flow, n, x, h, w):
    def step(i, a):
        return flow.branch(i % 4 > 2, lambda: recurrence(flow, i, x, a, w), lambda: (tf.sin(a),))

    return flow.loop(n, step, h)


@program
def triangle(flow, n, x, h, w):
    return flow.loop(n, lambda i, a: flow.loop(i % 7, lambda k, b: [tf.sin(b * w[0] + x[k] * a)], a), h)


@program
def three_deep(flow, n, x, h, w):
    def middle(i, a):
        return flow.loop(2, lambda j, b: flow.loop((i + j) % 3, lambda _, c: [tf.tanh(tf.matmul(c, w) + a)], b), a)

    return flow.loop(n, middle, h)


@program
def gathers_two_deep(flow, n, x, h, w):
    return flow.loop(n, lambda i, a: gathered_rows(flow, i % 3, x, a, w), h)


@program
def one_loop_after_another(flow, n, x, h, w):
    (first,) = recurrence(flow, n, x, h, w)
    return flow.loop(n, lambda _, a: [tf.sin(a + first)], first)


@program
def growing(flow, n, x, h, w):
    def step(_, rows):
        return [tf.concat([rows, tf.sin(tf.reduce_mean(rows, 0, keepdims=True) * w[0])], 0)]

    return flow.loop(n, step, h, loose=True)


@program
def growing_through_a_product(flow, n, x, h, w):
    return flow.loop(n, lambda t, a: [tf.concat([tf.tanh(tf.matmul(a, w)), x[t : t + 1]], 0)], h, loose=True)


@program
def shrinking(flow, n, x, h, w):
    return flow.loop(n, lambda _, a, total: (tf.sin(a[1:]), total + a[:1] * h), x, h, loose=True)


@program
def alternating_shapes(flow, n, x, h, w):
    return flow.loop(n, lambda _, a: [tf.sin(tf.transpose(a) * w[0, 0] + 1)], h, loose=True)


@program
def broadcast_that_changes(flow, n, x, h, w):
    def step(i, a):
        return flow.branch(i % 2 < 1, lambda: [tf.sin(a * h)], lambda: [tf.reduce_sum(a, 0, keepdims=True)])

    return flow.loop(n, step, h[:1], loose=True)


@program
def prefixes(flow, n, x, h, w):
    return flow.loop(n, lambda t, a: [tf.sin(a + tf.reduce_sum(tf.square(x[:t]), 0))], h)


@program
def with_a_limit(flow, n, x, h, w):
    if flow is Unrolled:
        return elementwise(flow, min(n, 7), x, h, w)
    return flow.loop(n, lambda i, a: [tf.sin(a) * w[0] + 0.1 * real(i)], h, maximum_iterations=7)


@program
def value_made_in_the_condition(flow, n, x, h, w):
    if flow is Unrolled:
        return flow.loop(n, lambda _, a: [tf.sin(a * w[0]) + a], h)
    made = []

    def goes_on(i, a):
        made.append(tf.sin(a * w[0]))
        return i < n

    return tf.while_loop(goes_on, lambda i, a: (i + 1, made[0] + a), [0, h])[1:]


@program
def gradient_in_the_body(flow, n, x, h, w):
    def step(t, a):
        point = tf.identity(a)
        return [a - 0.1 * tf.gradients(tf.sin(tf.matmul(point, w) + x[t]), point)[0]]

    return flow.loop(n, step, h)


@program
def gradient_in_the_body_of_an_outer_tensor(flow, n, x, h, w):
    source = tf.identity(w)
    outer = tf.tanh(source)
    return flow.loop(n, lambda t, a: [tf.sin(a + tf.gradients(tf.sin(outer * x[t]), source)[0])], w)


@program
def gradient_in_the_body_of_an_inner_loop(flow, n, x, h, w):
    def step(i, a):
        point = tf.identity(a)
        return [tf.sin(a + tf.gradients(recurrence(flow, 1 + i % 2, x, point, w), point)[0])]

    return flow.loop(n, step, h)


@program
def gradient_in_the_body_of_an_outer_loop(flow, n, x, h, w):
    start = tf.identity(h)
    (end,) = recurrence(flow, 3, x, start, w)
    return flow.loop(n, lambda t, a: [tf.sin(a + tf.gradients(end * x[t], start)[0])], h)


@program
def gradient_in_a_branch_of_outer_branches(flow, n, x, h, w):
    start = tf.identity(h)
    (end,) = flow.branch(n > 0, lambda: [tf.sin(start * w[0])], lambda: [tf.square(start)])
    return flow.branch(n > 5, lambda: [tf.gradients(end, start)[0]], lambda: [tf.gradients(end * end, start)[0]])


@program
def arrays(flow, n, x, h, w):
    rows = tf.TensorArray(tf.float64, STEPS, clear_after_read=False).unstack(x)

    def step(t, a, written):
        a = tf.tanh(tf.matmul(a, w) + rows.read(t) * rows.read(t // 2))
        return a, written.write(t + 1, a)

    start = tf.TensorArray(tf.float64, 1, dynamic_size=True).write(0, h)
    last, written = flow.loop(n, step, h, start)
    return last, written.stack()


@program
def array_that_reads_its_own_writes(flow, n, x, h, w):
    start = tf.TensorArray(tf.float64, n + 2, clear_after_read=False).write(0, h).write(1, h * w[0])
    (terms,) = flow.loop(n, lambda t, a: [a.write(t + 2, tf.sin(a.read(t) + a.read(t + 1)))], start)
    return (terms.concat(),)


@program
def array_written_in_a_branch(flow, n, x, h, w):
    def step(t, array):
        return flow.branch(t % 3 < 1, lambda: [array.write(t, tf.sin(x[t] * h))], lambda: [array])

    return (flow.loop(n, step, tf.TensorArray(tf.float64, STEPS, element_shape=[2, 3]))[0].stack(),)


@program
def array_made_in_the_body(flow, n, x, h, w):
    return flow.loop(n, lambda _, a: [tf.TensorArray(tf.float64, 2).unstack(a * w[0]).gather([1, 0]) + tf.sin(a)], h)


@program
def gradient_in_the_body_through_an_outer_array(flow, n, x, h, w):
    source = tf.identity(x)
    rows = tf.TensorArray(tf.float64, STEPS, clear_after_read=False).unstack(tf.sin(source))

    def step(t, total):
        return [tf.sin(total + tf.gradients(tf.sin(rows.read(t) * rows.read(t // 2)), source)[0])]

    return flow.loop(n, step, x)


@program
def array_whose_elements_change_shape_late(flow, n, x, h, w):
    array = tf.TensorArray(tf.float64, STEPS, infer_shape=False)
    for t in range(STEPS):
        array = array.write(t, tf.transpose(h * x[t]) if t in (7, 9, 10) else h * x[t])
    return flow.loop(n, lambda t, a: [tf.sin(a + tf.reshape(tf.reduce_sum(array.read(t)[0]), []))], h)


@program
def scan_of_a_map(flow, n, x, h, w):
    def unit(row):
        return tf.sin(row * w[0])

    if flow is InGraph:
        return (tf.scan(lambda a, row: tf.map_fn(unit, a + row), x, h, reverse=True),)
    states = [h]
    for row in tf.unstack(x)[::-1]:
        states.append(tf.stack([unit(each) for each in tf.unstack(states[-1] + row)]))
    return (tf.stack(states[:0:-1]),)
