"""The workloads as TensorFlow 1.x programs. name(weights, feeds) -> (loss, update op or None)."""

import numpy as np
import tensorflow.compat.v1 as tf

import inputs


def dense(x, w, activation=tf.identity):
    return activation(tf.matmul(x, next(w)) + next(w))


def conv(x, kernel, stride=1):
    return tf.nn.conv2d(x, kernel, [1, stride, stride, 1], "SAME")


def batch_norm(x, w):
    return tf.nn.fused_batch_norm(x, next(w), next(w), epsilon=1e-3)[0]


def layer_norm(x, w):
    mean, variance = tf.nn.moments(x, [-1], keep_dims=True)
    return (x - mean) * tf.rsqrt(variance + 1e-5) * next(w) + next(w)


def cross_entropy(logits, labels):
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(logits=logits, labels=labels))


def adam(loss):
    return loss, tf.train.AdamOptimizer(1e-4).minimize(loss)


def policy(w, x):
    return tf.nn.softmax(dense(dense(dense(x, w, tf.tanh), w, tf.tanh), w))[0, 0], None


def latent(w, links):
    z, bias = w
    r = tf.reshape(tf.reduce_sum(z * z, 1), [-1, 1])
    p = tf.sigmoid(tf.sqrt(r - 2 * tf.matmul(z, tf.transpose(z)) + tf.transpose(r) + 1e-2) + bias)
    loss = -tf.reduce_sum(links * tf.log(p) + (1 - links) * tf.log(1 - p))
    dz, dbias = tf.gradients(loss, [z, bias])
    with tf.control_dependencies([loss, dz, dbias]):
        return loss, tf.group(z.assign_sub(1e-4 * dz), bias.assign_sub(1e-4 * dbias))


def loop(w):
    state = next(w)
    final = tf.while_loop(
        lambda _: True, lambda x: x * 0.9999 + 0.001, [state], maximum_iterations=inputs.LOOP_ITERATIONS
    )
    return tf.reduce_sum(state.assign(final)), None


def likelihood(w, x):
    return adam(-tf.reduce_mean(tf.distributions.Normal(next(w), next(w)).log_prob(x)))


def mlp(w, x, labels):
    return adam(cross_entropy(dense(dense(dense(x, w, tf.nn.relu), w, tf.nn.relu), w), labels))


def pinn(w, x, t):
    h = tf.concat([x, t], 1)
    for _ in range(6):
        h = dense(h, w, tf.tanh)
    u = dense(h, w)
    u_x, u_t = tf.gradients(u, [x, t])
    return adam(tf.reduce_mean(tf.square(u_t + u * u_x - 0.01 * tf.gradients(u_x, x)[0])))


def embedding(w, user, liked, other):
    users, items = w
    margin = tf.nn.embedding_lookup(items, liked) - tf.nn.embedding_lookup(items, other)
    loss = tf.reduce_sum(tf.nn.softplus(-tf.reduce_sum(tf.nn.embedding_lookup(users, user) * margin, 1)))
    return loss, tf.train.GradientDescentOptimizer(0.01).minimize(loss)


def lstm(w, tokens, targets):
    steps = tf.transpose(tf.nn.embedding_lookup(next(w), tokens), [1, 0, 2])
    kernel, bias = next(w), next(w)

    def cell(state, x):
        c, h = state
        i, j, f, o = tf.split(tf.nn.bias_add(tf.matmul(tf.concat([x, h], 1), kernel), bias), 4, 1)
        c = c * tf.sigmoid(f + 1.0) + tf.sigmoid(i) * tf.tanh(j)
        return c, tf.tanh(c) * tf.sigmoid(o)

    start = tf.zeros([tf.shape(tokens)[0], 128])
    _, outputs = tf.scan(cell, steps, (start, start))
    return adam(cross_entropy(dense(tf.reshape(outputs, [-1, 128]), w), tf.reshape(tf.transpose(targets), [-1])))


def transformer(w, tokens, targets):
    length = tokens.shape.as_list()[1]
    x = tf.reshape(tf.gather(next(w), tokens), [-1, 128])
    for _ in range(2):
        q, k, v = [
            tf.transpose(tf.reshape(part, [-1, length, inputs.HEADS, 32]), [0, 2, 1, 3])
            for part in tf.split(dense(x, w), 3, 1)
        ]
        mixed = tf.matmul(tf.nn.softmax(tf.matmul(q, k, transpose_b=True) / np.float32(np.sqrt(32))), v)
        x = layer_norm(x + dense(tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, 128]), w), w)
        h = dense(x, w)
        h = 0.5 * h * (1 + tf.tanh(0.7978845608 * (h + 0.044715 * tf.pow(h, 3))))
        x = layer_norm(x + dense(h, w), w)
    return adam(cross_entropy(dense(x, w), tf.reshape(targets, [-1])))


def convnet(w, x, labels):
    for _ in range(2):
        x = tf.nn.max_pool(tf.nn.relu(conv(x, next(w)) + next(w)), [1, 2, 2, 1], [1, 2, 2, 1], "SAME")
    return adam(cross_entropy(dense(dense(tf.reshape(x, [-1, 3136]), w, tf.nn.relu), w), labels))


def resnet(w, x, labels):
    x = tf.nn.relu(batch_norm(conv(x, next(w)), w))
    for _ in range(3):
        h = tf.nn.relu(batch_norm(conv(x, next(w)), w))
        x = tf.nn.relu(x + batch_norm(conv(h, next(w)), w))
    return adam(cross_entropy(dense(tf.reduce_mean(x, [1, 2]), w), labels))


def dcgan(w, noise, real):
    weights = list(w)
    generator, critic = weights[:7], weights[7:]

    def score(images):
        c = iter(critic)
        h = tf.nn.leaky_relu(conv(images, next(c), 2))
        h = tf.nn.leaky_relu(batch_norm(conv(h, next(c), 2), c))
        return tf.matmul(tf.reshape(h, [-1, 8192]), next(c))

    g, n = iter(generator), tf.shape(noise)[0]
    h = tf.nn.relu(batch_norm(tf.reshape(tf.matmul(noise, next(g)), [-1, 8, 8, 128]), g))
    h = tf.nn.relu(batch_norm(tf.nn.conv2d_transpose(h, next(g), [n, 16, 16, 64], [1, 2, 2, 1]), g))
    fake = score(tf.tanh(tf.nn.conv2d_transpose(h, next(g), [n, 32, 32, 3], [1, 2, 2, 1])))
    critic_loss = tf.reduce_mean(tf.nn.softplus(fake) + tf.nn.softplus(-score(real)))
    grads = tf.gradients(tf.reduce_mean(tf.nn.softplus(-fake)), generator) + tf.gradients(critic_loss, critic)
    return critic_loss, tf.train.AdamOptimizer(1e-4).apply_gradients(zip(tf.tuple(grads), weights))


def prepare(name):
    """Returns a function that runs one step and returns its loss."""
    tf.disable_v2_behavior()
    weights, batch = inputs.load(name)
    holders = [tf.placeholder(x.dtype, (None, *x.shape[1:])) for x in batch]
    loss, update = globals()[name](iter([tf.Variable(x) for x in weights]), *holders)
    fetches = [loss] if update is None else [loss, update]
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return lambda: session.run(fetches, dict(zip(holders, batch)))[0]
