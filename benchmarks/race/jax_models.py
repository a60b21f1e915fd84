"""The workloads in JAX, each step one jit with donated state. name(weights, batch) -> loss."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import lax, nn

import inputs

LAYOUT = ("NHWC", "HWIO", "NHWC")


def dense(x, w):
    return x @ next(w) + next(w)


def conv(x, kernel, stride=1):
    return lax.conv_general_dilated(x, kernel, (stride, stride), "SAME", dimension_numbers=LAYOUT)


def deconv(x, kernel):
    return lax.conv_transpose(x, kernel, (2, 2), "SAME", dimension_numbers=LAYOUT, transpose_kernel=True)


def normalize(x, w, axes=(0, 1, 2), epsilon=1e-3):
    return (x - x.mean(axes, keepdims=True)) * lax.rsqrt(x.var(axes, keepdims=True) + epsilon) * next(w) + next(w)


def cross_entropy(logits, labels):
    return -jnp.take_along_axis(nn.log_softmax(logits), labels[..., None], -1).mean()


def latent(w, links):
    z, bias = w
    r = (z * z).sum(1, keepdims=True)
    p = nn.sigmoid(jnp.sqrt(r - 2 * z @ z.T + r.T + 1e-2) + bias)
    return -(links * jnp.log(p) + (1 - links) * jnp.log(1 - p)).sum()


def likelihood(w, x):
    mean, deviation = w
    return (0.5 * jnp.square((x - mean) / deviation) + 0.9189385332 + jnp.log(deviation)).mean()


def mlp(w, x, labels):
    return cross_entropy(dense(nn.relu(dense(nn.relu(dense(x, w)), w)), w), labels)


def pinn(w, x, t):
    weights = list(w)

    def u(x, t):
        layers, h = iter(weights), jnp.concatenate([x, t], 1)
        for _ in range(6):
            h = jnp.tanh(dense(h, layers))
        return dense(h, layers)

    slopes = jax.grad(lambda x, t: u(x, t).sum(), (0, 1))
    u_x, u_t = slopes(x, t)
    u_xx = jax.grad(lambda x: slopes(x, t)[0].sum())(x)
    return jnp.square(u_t + u(x, t) * u_x - 0.01 * u_xx).mean()


def lstm(w, tokens, targets):
    steps, kernel, bias = next(w)[tokens.T], next(w), next(w)

    def cell(state, x):
        c, h = state
        i, j, f, o = jnp.split(jnp.concatenate([x, h], 1) @ kernel + bias, 4, 1)
        c = c * nn.sigmoid(f + 1.0) + nn.sigmoid(i) * jnp.tanh(j)
        h = jnp.tanh(c) * nn.sigmoid(o)
        return (c, h), h

    start = jnp.zeros((len(tokens), 128))
    return cross_entropy(dense(lax.scan(cell, (start, start), steps)[1], w), targets.T)


def transformer(w, tokens, targets):
    x = next(w)[tokens].reshape(-1, 128)
    for _ in range(2):
        q, k, v = [p.reshape(*tokens.shape, inputs.HEADS, 32).swapaxes(1, 2) for p in jnp.split(dense(x, w), 3, 1)]
        mixed = nn.softmax(q @ k.swapaxes(2, 3) / 32**0.5) @ v
        x = normalize(x + dense(mixed.swapaxes(1, 2).reshape(-1, 128), w), w, -1, 1e-5)
        x = normalize(x + dense(nn.gelu(dense(x, w)), w), w, -1, 1e-5)
    return cross_entropy(dense(x, w), targets.ravel())


def convnet(w, x, labels):
    for _ in range(2):
        x = nn.relu(conv(x, next(w)) + next(w))
        x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "SAME")
    return cross_entropy(dense(nn.relu(dense(x.reshape(-1, 3136), w)), w), labels)


def resnet(w, x, labels):
    x = nn.relu(normalize(conv(x, next(w)), w))
    for _ in range(3):
        h = nn.relu(normalize(conv(x, next(w)), w))
        x = nn.relu(x + normalize(conv(h, next(w)), w))
    return cross_entropy(dense(x.mean((1, 2)), w), labels)


def dcgan_gradients(weights, noise, real):
    def score(critic, images):
        c = iter(critic)
        h = nn.leaky_relu(conv(images, next(c), 2), 0.2)
        return nn.leaky_relu(normalize(conv(h, next(c), 2), c), 0.2).reshape(-1, 8192) @ next(c)

    def generator_loss(generator):
        g = iter(generator)
        h = nn.relu(normalize((noise @ next(g)).reshape(-1, 8, 8, 128), g))
        fake = jnp.tanh(deconv(nn.relu(normalize(deconv(h, next(g)), g)), next(g)))
        return nn.softplus(-score(weights[7:], fake)).mean(), fake

    generator_grads, fake = jax.grad(generator_loss, has_aux=True)(weights[:7])
    loss, critic_grads = jax.value_and_grad(
        lambda critic: (nn.softplus(score(critic, fake)) + nn.softplus(-score(critic, real))).mean()
    )(weights[7:])
    return loss, generator_grads + critic_grads


def gradients(name, weights, *batch):
    if name == "dcgan":
        return dcgan_gradients(weights, *batch)
    return jax.value_and_grad(lambda w: globals()[name](iter(w), *batch))(weights)


def adam_step(name, state, *batch):
    weights, means, squares, t = state
    loss, grads = gradients(name, weights, *batch)
    rate = 1e-4 * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
    means = [0.9 * m + 0.1 * g for m, g in zip(means, grads)]
    squares = [0.999 * v + 0.001 * g * g for v, g in zip(squares, grads)]
    weights = [w - rate * m / (jnp.sqrt(v) + 1e-8) for w, m, v in zip(weights, means, squares)]
    return loss, (weights, means, squares, t + 1)


def policy_step(weights, x):
    w = iter(weights)
    return nn.softmax(dense(jnp.tanh(dense(jnp.tanh(dense(x, w)), w)), w))[0, 0], None


def latent_step(weights, links):
    loss, grads = gradients("latent", weights, links)
    return loss, [w - 1e-4 * g for w, g in zip(weights, grads)]


def loop_step(weights):
    final = lax.fori_loop(0, inputs.LOOP_ITERATIONS, lambda _, x: x * 0.9999 + 0.001, weights[0])
    return final.sum(), [final]


def embedding_step(weights, user, liked, other):
    users, items = weights
    loss, (du, dl, do) = jax.value_and_grad(lambda u, a, b: nn.softplus(-(u * (a - b)).sum(1)).sum(), (0, 1, 2))(
        users[user], items[liked], items[other]
    )
    rows = jnp.concatenate([liked, other])
    return loss, [users.at[user].add(-0.01 * du), items.at[rows].add(-0.01 * jnp.concatenate([dl, do]))]


def prepare(name):
    """Returns a function that runs one step and returns its loss."""
    jax.config.update("jax_enable_x64", name == "loop")
    weights, batch = inputs.load(name)
    state, step = [jnp.array(x) for x in weights], globals().get(name + "_step")
    if step is None:
        step = partial(adam_step, name)
        state = (state, [0 * x for x in state], [0 * x for x in state], jnp.float32(1))
    step = jax.jit(step, donate_argnums=() if name == "policy" else 0)

    def run():
        nonlocal state
        loss, updated = step(state, *batch)
        state = updated or state
        return loss.item()

    return run
