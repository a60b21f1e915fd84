"""The names, sharing and defaults that variable scopes and templates give."""

import tensorflow as tf

import probe

seen = []


def note(scope):
    seen.append(f"{scope.name} | {scope.original_name_scope} | {bool(scope.reuse)} | {tf.constant(0).name}")


def visit(*args, **kwargs):
    with tf.variable_scope(*args, **kwargs) as scope:
        note(scope)
    return scope


with tf.variable_scope("a") as a:
    visit(None, "d")
    visit(None, "d")
with tf.variable_scope("a", reuse=True):
    visit(None, "d")
    visit("x", reuse=False)
    for _ in range(2):
        with tf.variable_scope(a):
            visit(None, "d")
    visit("")
with tf.name_scope("n"):
    visit(tf.get_variable_scope())
    visit("b", auxiliary_name_scope=False)
    visit(a, auxiliary_name_scope=False)
    visit(None, "b")
    visit(visit("c/e"))
    seen.extend([tf.get_variable("got", []).name, tf.Variable(0, name="made").name])
visit(None, "a")
with tf.variable_op_scope([], None, "old") as old:
    note(old)
probe.value("scopes", seen)

with tf.variable_scope("s", initializer=tf.ones_initializer(), regularizer=tf.reduce_sum, dtype=tf.float64) as s:
    first = tf.get_variable("w", [2])
    with tf.variable_scope("inner", constraint=abs, use_resource=True):
        inner = tf.get_variable("w", [3])
    tf.get_local_variable("count", [], regularizer=tf.no_regularizer)
    probe.raises("made twice", lambda: tf.get_variable("w", [2]))
    s.reuse_variables()
    probe.value("shared", tf.get_variable("w") is first)
    probe.raises("missing", lambda: tf.get_variable("v", [2]))
    probe.raises("another shape", lambda: tf.get_variable("w", [3]))
    probe.raises("another dtype", lambda: tf.get_variable("w", dtype=tf.float32))
with tf.variable_scope("s", reuse=tf.AUTO_REUSE, dtype=tf.float64):
    probe.value("auto", [tf.get_variable("w") is first, tf.get_variable("new", [], trainable=False).name])
probe.value("inherited", [repr(first), repr(inner), inner.constraint is abs])
probe.value(
    "lists", [[v.name for v in vs] for vs in (s.global_variables(), s.trainable_variables(), s.local_variables())]
)
losses = tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    probe.value("losses", {loss.name: sess.run(loss) for loss in losses})
with tf.Graph().as_default(), tf.variable_scope("s"):
    probe.value("another graph", tf.get_variable("w", [1]).name)


def suffixed(suffix):
    return lambda getter, name, *args, **kwargs: getter(name + suffix, *args, **kwargs)


with tf.variable_scope("g", custom_getter=suffixed("_outer")), tf.variable_scope("h", custom_getter=suffixed("_inner")):
    probe.value(
        "getters", [tf.get_variable("v", []).name, tf.get_variable("v", [], custom_getter=suffixed("_own")).name]
    )


def weight(size):
    return tf.get_variable("w", [size])


templates = [
    tf.make_template("t", weight, size=1),
    tf.make_template("t", weight, size=2),
    tf.make_template("t", weight, create_scope_now_=True, size=3),
    tf.make_template("t", weight, unique_name_="exact", size=4),
]
with tf.variable_scope("caller"):
    weights = [template() for template in templates]
probe.value("templates", [repr(w) for w in weights])
probe.value("templates share", [template() is w for template, w in zip(templates, weights)])
probe.value("template's own", [templates[0].variable_scope_name, [v.name for v in templates[0].trainable_variables]])
leaky = tf.make_template("leaky", lambda: tf.Variable(0.0))
leaky()
probe.raises("a template that makes new variables", leaky)
probe.raises("no name", lambda: visit(None))
probe.raises("reuse of a default name", lambda: visit(None, "x", reuse=True))
probe.raises("reuse of 1", lambda: visit("x", reuse=1))
