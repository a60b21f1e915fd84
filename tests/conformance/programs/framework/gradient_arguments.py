"""The arguments of tf.gradients, and rules that a program registers itself."""
import tensorflow as tf

import probe

x, unused = tf.constant([1.0, 2.0]), tf.constant([5.0])
doubled = 2 * x
y = doubled * x
table = tf.Variable([[1.0], [2.0], [3.0]])
resource = tf.Variable([[1.0], [2.0]], use_resource=True)
sess = tf.Session()
sess.run(tf.global_variables_initializer())
graph = tf.get_default_graph()
seen = []


@tf.RegisterGradient("Tripled")
def tripled(op, grad):
    seen.append([op.type, grad.shape.as_list(), tf.constant(0).name.split("/")[1]])
    return 3 * grad


@tf.RegisterGradient("Swapped")
def swapped(op, first, second):
    return second, first


@tf.RegisterGradient("TooFew")
def too_few(op, grad):
    return grad


tf.NotDifferentiable("Blocked")

probe.value("grad_ys", sess.run(tf.gradients([y, doubled], x, [[1.0, 10.0], None])))
probe.value("stop_gradients", sess.run(tf.gradients(y, [x, doubled], stop_gradients=doubled)))
probe.value("unconnected", tf.gradients(y, unused))
probe.value("unconnected as zeros", sess.run(tf.gradients(y, unused, unconnected_gradients="zero")))
probe.value("variables", sess.run(tf.gradients([tf.gather(table, [2, 0]), resource * resource], [table, resource])))

with graph.gradient_override_map({"Identity": "Tripled", "IdentityN": "Swapped", "Neg": "Blocked", "Mul": "TooFew",
                                  "Square": "Unregistered"}):
    kept, pair, negated, product, squared = tf.identity(x, "kept"), tf.identity_n([x, doubled]), -x, x * x, tf.square(x)
probe.value("a registered rule", [sess.run(tf.gradients(kept * kept, x)), seen])
probe.value("zeros for an unused output", sess.run(tf.gradients(pair[0], [x, doubled])))
probe.value("not differentiable", tf.gradients(negated, x))

for name, action in [
    ("too few results", lambda: tf.gradients(product, x)),
    ("an unregistered name", lambda: tf.gradients(squared, x)),
    ("a name registered twice", lambda: tf.RegisterGradient("Tripled")(tripled)),
    ("too many grad_ys", lambda: tf.gradients(y, x, [x, x])),
    ("a complex y", lambda: tf.gradients(tf.complex(x, x), x)),
    ("an unknown choice", lambda: tf.gradients(y, x, unconnected_gradients="nothing")),
]:
    probe.raises(name, action)
