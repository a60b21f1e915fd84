"""Partial runs, tf.profiler's counts, the scores of GANs, bijectors, and private helpers that programs import."""

import numpy as np
import tensorflow as tf
from _support import numbers, report, set_variables
from tensorflow.contrib.rnn.python.ops import core_rnn_cell
from tensorflow.python.framework import ops
from tensorflow.python.keras.utils import conv_utils
from tensorflow.python.ops import gradients_impl, image_ops_impl, init_ops, nn_impl, nn_ops, rnn, rnn_cell_impl
from tensorflow.python.training import moving_averages

import probe


def error_of(call):
    try:
        call()
    except Exception as error:
        return type(error).__name__
    return None


def partial_runs():
    a, b, c = (tf.placeholder(tf.float32, []) for _ in range(3))
    calls = tf.Variable(0.0)
    counted = tf.assign_add(calls, 1.0) + 0.0
    first, second = a + b + counted, (a + b) * c + counted
    with tf.Session() as sess:
        sess.run(calls.initializer)
        handle = sess.partial_run_setup([first, second], [a, b, c])
        results = [sess.partial_run(handle, first, {a: 1, b: 2}), sess.partial_run(handle, [second], {c: 5})]
        probe.value("partial run", [results, sess.run(calls)])
        handle = sess.partial_run_setup([first, second], [a, b, c])
        probe.value("too early", error_of(lambda: sess.partial_run(handle, second, {a: 1, b: 2})))
    tf.reset_default_graph()


def profiles():
    images = tf.placeholder(tf.float32, [2, 8, 8, 3])
    features = tf.layers.max_pooling2d(tf.layers.conv2d(images, 4, 3, name="conv"), 2, 2)
    logits = tf.layers.dense(tf.reshape(features, [2, -1]), 5, name="dense")
    tf.get_variable("fixed", [7], trainable=False, initializer=tf.zeros_initializer())
    tf.reduce_mean(tf.nn.softmax(logits)) + tf.nn.l2_loss(tf.rsqrt(logits)) + tf.reduce_sum(tf.exp(logits) ** 2.0)
    builder = tf.profiler.ProfileOptionBuilder
    for name, options in [
        ("parameters", builder(builder.trainable_variables_parameter())),
        ("hidden", builder(builder.trainable_variables_parameter()).with_node_names(hide_name_regexes=[".*bias"])),
        ("arithmetic", builder(builder.float_operation())),
        ("products", builder(builder.float_operation()).with_accounted_types(["Conv2D", "MatMul"])),
    ]:
        root = tf.profiler.profile(options=options.with_empty_output().build())
        probe.value(name, [root.total_float_ops if "float_ops" in options.build()["select"] else root.total_parameters])
    root = tf.contrib.tfprof.model_analyzer.print_model_analysis(tf.get_default_graph())
    probe.value("by scope", ["%s %d" % (child.name, child.total_parameters) for child in root.children])
    probe.value("one op", ops.get_stats_for_node_def(features.graph, features.op.node_def, "flops").value)
    probe.value("by op", tf.profiler.profile(cmd="op", options=builder.float_operation()).total_float_ops)
    tf.reset_default_graph()


def gan_scores():
    scores = tf.contrib.gan.eval
    real, fake = tf.constant(numbers(12, 4)), tf.constant(2 * numbers(12, 4, seed=1))
    images = tf.constant(numbers(6, 2, 3, 1))
    with tf.Graph().as_default() as stored:
        tf.reduce_mean(tf.placeholder(tf.float32, [None, 4, 4, 1], "Mul"), 1, name="logits")
    results = [
        scores.classifier_score(fake, tf.tanh, 3),
        scores.frechet_classifier_distance(real, fake, tf.tanh, 2),
        scores.mean_only_frechet_classifier_distance_from_activations(real, fake),
        scores.diagonal_only_frechet_classifier_distance_from_activations(real, fake),
        scores.image_grid(images, [2, 3], (2, 3), 1),
        scores.image_reshaper(images, 4),
        scores.run_inception(scores.preprocess_image(100 * images, 4, 4), stored.as_graph_def(), image_size=4),
    ]
    report("gan", results)


def distributions():
    tfd = tf.contrib.distributions
    tfb, points = tfd.bijectors, np.float32([[1, 2], [3, 1]])
    for name, make in [
        ("Chi2", lambda: tfd.Chi2([3.0, 5.0])),
        ("Deterministic", lambda: tfd.Deterministic([1.0, 2.1], atol=0.2)),
        ("Geometric", lambda: tfd.Geometric(probs=[0.2, 0.7])),
        ("HalfNormal", lambda: tfd.HalfNormal([0.5, 2.0])),
        ("InverseGamma", lambda: tfd.InverseGamma([3.0, 5.0], 2.0)),
    ]:
        each = make()
        entropy = [] if name == "Deterministic" else each.entropy()
        report(name, [each.prob(points), each.cdf(points), each.mean(), each.variance(), entropy, each.sample(3, 1)])
    report("softplus", tfd.MultivariateNormalDiagWithSoftplusScale([0.0, 1.0], [-1.0, 2.0]).log_prob(points))
    flow = tfb.Chain([tfb.Softplus(2.0), tfb.Permute([1, 0]), tfb.AffineScalar(1.0, -3.0), tfb.Invert(tfb.Sigmoid())])
    flow = tfb.Chain([flow, tfb.Sigmoid(), tfb.Identity()])
    vectors = tfd.TransformedDistribution(tfd.Normal([0.0, 1.0, 2.0], 1.0), flow, event_shape=[2])
    plain = tfd.TransformedDistribution(tfd.Normal([0.0, 1.0], 2.0), tfb.Exp())
    results = [flow.forward(points), flow.forward_log_det_jacobian(points, 2), vectors.log_prob(points[:, None])]
    report("bijectors", [*results, vectors.sample(2, 1), plain.log_prob(points), plain.cdf(points), plain.sample(2, 1)])


def flows():
    tfd, points = tf.contrib.distributions, tf.constant(numbers(4, 3))
    tfb, lower = tfd.bijectors, numbers(3, 3) + 2 * np.eye(3, dtype=np.float32)
    # Constant weights keep the masks, which fed ones would not.
    options = {"kernel_initializer": tf.constant_initializer(0.3), "trainable": False}
    results = [tfd.MultivariateNormalDiag(points[0], points[1]).scale.diag]
    results.append(tfd.MultivariateNormalTriL(None, lower).scale.to_dense())
    for flow in [
        tfb.Affine([1.0, 2.0, 3.0], 2.0),
        tfb.Affine(scale_diag=[1.0, -5.0, 3.0], scale_tril=lower),
        tfb.Affine(scale_tril=lower, scale_perturb_factor=numbers(3, 2), scale_perturb_diag=[1.0, 2.0]),
        tfb.RealNVP(1, tfb.real_nvp_default_template([4])),
        tfb.MaskedAutoregressiveFlow(tfb.masked_autoregressive_default_template([7, 6], **options)),
    ]:
        results += [flow.inverse(points), flow.forward(points), flow.inverse_log_det_jacobian(points, 2)]
        results.append(flow.forward_log_det_jacobian(points, 1))
    config = tf.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True  # Its rewrites flip the forward figures' sign.
    with tf.Session(config=config) as sess:
        set_variables(sess)
        probe.value("flows", sess.run(results), rtol=1e-3, atol=1e-4)
    probe.value("flows' variables", sorted(variable.name for variable in tf.global_variables()))
    tf.reset_default_graph()


def reading():
    with tf.io.TFRecordWriter("numbers.records") as writer:
        for number in range(5):
            feature = tf.train.Feature(int64_list={"value": [number]})
            writer.write(tf.train.Example(features={"feature": {"n": feature}}).SerializeToString())
    learn, spec = tf.contrib.learn, {"n": tf.FixedLenFeature([], tf.int64)}
    keys, parsed = learn.read_keyed_batch_examples(
        "*.records", 2, tf.TFRecordReader, False, 1, parse_fn=lambda record: tf.parse_single_example(record, spec)
    )
    shuffled = learn.read_batch_record_features("*.records", 5, spec, num_epochs=1)
    probe.value("in order", [batch["n"] for batch in learn.run_n({**parsed, "keys": keys}, n=3)])
    probe.value("shuffled", sorted(learn.infer(None, shuffled)["n"]))
    tf.reset_default_graph()


def helpers():
    x = tf.constant(numbers(3, 4))
    table = tf.get_variable("table", [6, 4])
    labels = tf.constant([[1], [2], [5]])
    samples = ([0, 2], [[0.5], [0.2], [0.1]], [0.3, 0.4])
    sampled = nn_impl._compute_sampled_logits(table, table[:, 0], labels, x, 2, 6, 1, samples, False)
    results = [
        core_rnn_cell._Linear([x, x], 2, True)([x, 2 * x]),
        sampled,
        nn_impl._sum_rows(x),
        gradients_impl._hessian_vector_product(tf.reduce_sum(x**3), [x], [x]),
        rnn._rnn_step(1, tf.constant([1, 2, 0]), 0, 2, 0 * x, x, lambda: (2 * x, 3 * x), 4, True),
        tf.contrib.losses.mean_pairwise_squared_error(x, x * x, [1.0, 0.0, 3.0]),
        rnn._reverse_seq(tf.unstack(x), None),
        rnn_cell_impl._concat(tf.shape(x)[0], 5),
        tf.convert_to_tensor(nn_ops._get_noise_shape(x, [None, 1])),
        moving_averages.weighted_moving_average(x, 0.9, x * x),
        tf.vectorized_map(lambda row: (tf.square(row[0]), tf.shape(row[1])), (x, table[:3])),
    ]
    image, cell = tf.zeros([2, 3, 1]), tf.nn.rnn_cell.GRUCell(2)
    probe.value("sizes", [init_ops._compute_fans([3, 3, 2, 4]), image_ops_impl._ImageDimensions(image, 3)])
    probe.value("words", [conv_utils.normalize_data_format(None), rnn._infer_state_dtype(None, (x, x)).name])
    probe.value("checks", [error_of(lambda each=each: image_ops_impl._Check3DImage(each)) or "" for each in (image, x)])
    cell(x, x[:, :2])
    with tf.Session():
        cell.set_weights([np.ones(weight.shape.as_list()) for weight in cell.weights])
        probe.value("weights", [weight.sum() for weight in cell.get_weights()])
    report("helpers", results)


partial_runs()
profiles()
gan_scores()
distributions()
flows()
reading()
helpers()
