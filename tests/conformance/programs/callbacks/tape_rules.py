"""What a GradientTape records and watches."""
import numpy as np
import tensorflow as tf

import probe

x = tf.constant([1.0, 2.0])
weights = tf.Variable([1.0, 2.0], use_resource=True, name="weights")
frozen = tf.Variable([3.0, 4.0], use_resource=True, trainable=False, name="frozen")
reference = tf.Variable([3.0, 4.0], name="reference")
sess = tf.Session()
sess.run(tf.global_variables_initializer())


def report(name, *gradients):
    probe.value(name, [gradient if gradient is None else sess.run(gradient) for gradient in gradients])


with tf.GradientTape(persistent=True) as tape:
    y = tf.reduce_sum(weights * frozen * reference * x)
    rows = tf.gather(weights, [1])
report("only trainable variables", *tape.gradient(y, [weights, frozen, x]))
report("zeros", *tape.gradient(y, [frozen, x], unconnected_gradients="zero"))
report("by itself", tape.gradient(x, x), tape.gradient(y, y), tape.gradient(weights, weights))
probe.value("watched", [variable.name for variable in tape.watched_variables()])
probe.value("sparse", isinstance(tape.gradient(rows, weights), tf.IndexedSlices))
probe.value("no sources", tape.gradient(y, []))
probe.raises("unknown policy", lambda: tape.gradient(y, x, unconnected_gradients="ones"))

with tf.GradientTape(persistent=True, watch_accessed_variables=False) as tape:
    early = x * x
    tape.watch({"x": x, "frozen": frozen})
    late = x * 3
    total = (early + late) * weights * frozen
    unwatched = tf.constant(2.0) * 2
    product = unwatched * x
    spiral = tf.complex(x, 2 * x)
    custom = tf.custom_gradient(lambda a: (a * 2, lambda dy: 7 * dy))(x)
    whole = tf.cast(x, tf.int32)
    probe.raises("entered twice", tape.__enter__)
    inside = tape.gradient(late * x, x)
report("watched late", *tape.gradient(total, [x, early, late, weights, frozen]))
report("an unwatched factor", tape.gradient(product, unwatched))
report("output_gradients", tape.gradient([late, product], x, [x, np.array([5, 7], np.float32)]))
report("kinds of target", tape.gradient(spiral, x), tape.gradient(custom, x), tape.gradient(whole, x))
report("a gradient taken while recording", tape.gradient(inside, x))
probe.value("watched by hand", [variable.name for variable in tape.watched_variables()])
probe.raises("stop_recording outside", lambda: tape.stop_recording().__enter__())
probe.raises("reset outside", tape.reset)

with tape:
    again = late * x
report("entered again", tape.gradient(again, x))
with tape:
    tape.reset()
    forgotten = x * x
report("after reset", tape.gradient(forgotten, x), tape.gradient(again, x))

with tf.GradientTape() as tape:
    tape.watch(x)
    report("used inside its block", tape.gradient(x * x, x))
with tape:
    tape.watch(x)
    cube = x * x * x
report("a used tape starts afresh", tape.gradient(cube, x))
probe.raises("never entered", lambda: tf.GradientTape().gradient(cube, x))

with tf.GradientTape() as outer:
    outer.watch(x)
    with tf.GradientTape() as inner, inner.stop_recording():
        square = x * x
report("another tape stops", outer.gradient(square, x))
