"""An op seed gives TensorFlow's samples, and the same gradients flow from them to the parameters."""

import tensorflow as tf
from _examples import EXAMPLES

import probe

# TensorFlow draws the members of a multinomial batch in parallel loop iterations, which race for one random stream.
EXAMPLES["Multinomial batch"] = (tf.distributions.Multinomial, {"total_count": [4.0], "logits": [0.0, 1.0, 2.0]}, None)

for label, (family, parameters, _) in EXAMPLES.items():
    with tf.Graph().as_default(), tf.Session() as sess:
        tensors = {key: tf.constant(given) for key, given in parameters.items()}
        d = family(**tensors)
        samples = [d.sample(seed=1), d.sample(2, seed=2), d.sample([2, 1], seed=3)]
        probe.value(label + " static", " ".join(str(sample.shape) for sample in samples))
        probe.value(label, sess.run(samples))
        probe.value(label + " again", sess.run(samples[1]))
        if d.reparameterization_type == tf.distributions.FULLY_REPARAMETERIZED:
            slopes = tf.gradients(tf.square(d.sample(3, seed=4)), [tensors[key] for key in sorted(tensors)])
            probe.value(label + " gradients", sess.run(slopes), rtol=1e-3)
