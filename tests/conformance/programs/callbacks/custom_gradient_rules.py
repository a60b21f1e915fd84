"""How custom_gradient treats structures, variables and mistakes."""
import tensorflow as tf

import probe

x = tf.constant([1.0, 2.0])
resource = tf.Variable([1.0, 2.0], use_resource=True)
frozen = tf.Variable([3.0, 4.0], use_resource=True, trainable=False)
reference = tf.Variable([3.0, 4.0])
sess = tf.Session()
sess.run(tf.global_variables_initializer())


def call(f, *args, **kwargs):
    return tf.custom_gradient(f)(*args, **kwargs)


def slopes(y, xs):
    return [slope if slope is None else sess.run(slope) for slope in tf.gradients(y, xs)]


def doubled(a):
    return a * 2, lambda dy: 5 * dy


def scaled(a):
    return a * resource, lambda dy, variables=None: (dy, [7 * dy * variables[0]])


probe.value("name and shape", [call(doubled, x).name, call(doubled, x).shape.as_list()])
both = call(lambda a: ({"b": a * 2, "a": a}, lambda da, db: da + 10 * db), x)
probe.value("a dict of results", [sess.run(both), slopes(both["b"], x)])
probe.value("a list is packed", slopes(call(lambda a: (a[0], lambda dy: tf.stack([dy, 2 * dy])), [x, x]), x))
probe.value("a number", slopes(call(lambda a, b: (a * b, lambda dy: (dy * b * b, None)), x, 3.0), x))
probe.value("no gradient", slopes(call(lambda a: (a * 2, lambda dy: None), x), x))
counted = call(lambda a: ((a, tf.constant(1)), lambda dy, count: 3 * dy if count is None else dy), x)
probe.value("an integer result", slopes(counted[0], x))
outer = x * 1
probe.value("a closure is a constant", slopes(call(lambda a: (a * outer, lambda dy: dy), x), outer))
probe.value("second order", slopes(tf.gradients(call(lambda a: (a * a, lambda dy: dy * a * a * a), x), x), x))
probe.value("nested", slopes(call(lambda a: (call(doubled, a), lambda dy: -dy), x), x))
probe.value("variables as arguments", slopes(call(doubled, resource) + call(doubled, reference), [resource, reference]))
probe.value("a variable", slopes(call(scaled, x), [x, resource]))
constants = call(lambda a: (a * frozen * reference, lambda dy: dy), x)
probe.value("variables that are constants", slopes(constants, [x, frozen, reference]))

probe.raises("a keyword", lambda: call(doubled, a=x))
probe.raises("no grad_fn", lambda: call(lambda a: a, x))
probe.raises("too few", lambda: slopes(call(lambda a, b: (a * b, lambda dy: dy), x, x), x))
probe.raises("too many", lambda: slopes(call(lambda a: (a * 2, lambda dy: (dy, dy)), x), x))
probe.raises("variables not taken", lambda: call(lambda a: (a * resource, lambda dy: dy), x))
probe.raises("a new variable not taken", lambda: call(lambda a: (a * tf.Variable(1.0), lambda dy: dy), x))
probe.raises("too many for the variables",
             lambda: slopes(call(lambda a: (a * resource, lambda dy, variables: (dy, [dy, dy])), x), x))
