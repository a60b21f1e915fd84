"""tf.contrib.opt, with dense and sparse gradients on both kinds of variable."""

import tensorflow as tf
from _support import numbers

import probe

opt = tf.contrib.opt
OPTIMIZERS = {
    "lazy": lambda _: opt.LazyAdamOptimizer(0.1),
    "nadam": lambda _: opt.NadamOptimizer(0.1),
    "adamax": lambda _: opt.AdaMaxOptimizer(0.1),
    "addsign": lambda _: opt.AddSignOptimizer(sign_decay_fn=lambda step: 0.5),
    "powersign": lambda _: opt.PowerSignOptimizer(base=2.0),
    "lars": lambda _: opt.LARSOptimizer(0.1, eeta=0.5, skip_list=["v_2"], use_nesterov=True),
    "adamw": lambda _: opt.AdamWOptimizer(0.1, 0.1),
    "momentumw": lambda _: opt.MomentumWOptimizer(0.1, 0.1, 0.9),
    "extended": lambda _: opt.extend_with_decoupled_weight_decay(tf.train.AdagradOptimizer)(0.1, learning_rate=0.1),
    "clipping": lambda x: opt.VariableClippingOptimizer(tf.train.GradientDescentOptimizer(0.1), {x: [1]}, 0.2),
    "averages": lambda _: opt.MovingAverageOptimizer(tf.train.GradientDescentOptimizer(0.1), 0.5),
}
for name, make in OPTIMIZERS.items():
    with tf.Graph().as_default(), tf.Session() as sess:
        variables = [tf.Variable(numbers(3, 2, seed=i), name="v", use_resource=i > 1) for i in range(4)]
        rows, gradient = tf.placeholder(tf.int32, [2]), tf.placeholder(tf.float32, [3, 2])
        sparse = tf.IndexedSlices(gradient[:2], rows, tf.constant([3, 2]))
        optimizer = make(variables[0])
        # TensorFlow has no sparse update of a resource variable for the sign optimizers.
        gradients = [gradient, sparse, gradient, gradient if "sign" in name else sparse]
        gradients = [gradient] * 4 if name == "lars" else gradients
        step = optimizer.apply_gradients(list(zip(gradients, variables)))
        sess.run(tf.global_variables_initializer())
        for seed, chosen in enumerate([[0, 1], [2, 1], [0, 2]]):
            sess.run(step, {rows: chosen, gradient: numbers(3, 2, seed=seed + 7)})
        probe.value(name + " names", sorted(v.name for v in tf.global_variables()))
        probe.value(name, sess.run(variables))
        if name == "averages":
            path = optimizer.swapping_saver().save(sess, "./swapped")
            probe.value("swapped", tf.train.load_variable(path, "v_2"))

x, unused, target = tf.Variable([3.0, 4.0]), tf.Variable([[1.0]]), tf.placeholder(tf.float32, [2])
loss = tf.reduce_sum(tf.square(x - target))
for options in [
    {"options": {"maxiter": 50}},
    {"var_to_bounds": {x: ([1.5, 0], 5)}},
    {"method": "SLSQP", "equalities": [x[0] - 2], "inequalities": [x[1] - 3]},
]:
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        seen = []
        opt.ScipyOptimizerInterface(loss, **options).minimize(sess, {target: [1, 2]}, [loss], loss_callback=seen.append)
        probe.value("scipy", [sess.run([x, unused]), seen[0]], atol=1e-3)
