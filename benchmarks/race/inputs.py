"""Each workload's starting weights and batch, the same for every engine: name() -> (weights, batch)."""

import os

import numpy as np

LOOP_ITERATIONS = 10000
HEADS = 4


class Draw:
    def __init__(self):
        self.rng = np.random.RandomState(0)

    def normal(self, *shape):
        return self.rng.standard_normal(shape).astype(np.float32)

    def kernel(self, *shape):
        return self.normal(*shape) / np.float32(np.sqrt(np.prod(shape[:-1])))

    def ids(self, limit, *shape):
        return self.rng.randint(limit, size=shape).astype(np.int32)

    def layers(self, *shapes):
        return [p for shape in shapes for p in (self.kernel(*shape), zeros(shape[-1]))]


def load(name):
    """The workload's weights and batch, the batch cut or repeated to RACE_SCALE times its rows."""
    weights, batch = globals()[name]()
    scale = 1 if name == "latent" else float(os.environ.get("RACE_SCALE", 1))
    return weights, [np.resize(x, (max(1, round(scale * len(x))), *x.shape[1:])) for x in batch]


def zeros(*shape):
    return np.zeros(shape, np.float32)


def scale_and_shift(n):
    return [zeros(n) + 1, zeros(n)]


def policy():
    d = Draw()
    return d.layers((8, 64), (64, 64), (64, 4)), [d.normal(1, 8)]


def latent():
    d = Draw()
    return [d.normal(15, 2), zeros()], [d.ids(2, 15, 15).astype(np.float32)]


def loop():
    return [np.zeros((10, 10))], []


def likelihood():
    return [np.float32(0.1), np.float32(1)], [0.5 + 1.5 * Draw().normal(100000)]


def mlp():
    d = Draw()
    return d.layers((784, 256), (256, 256), (256, 10)), [d.normal(64, 784), d.ids(10, 64)]


def pinn():
    d = Draw()
    return d.layers((2, 20), *[(20, 20)] * 5, (20, 1)), [d.normal(4000, 1), d.normal(4000, 1)]


def embedding():
    d = Draw()
    return [0.1 * d.normal(100000, 64), 0.1 * d.normal(100000, 64)], [d.ids(100000, 512) for _ in range(3)]


def lstm():
    d = Draw()
    return [d.normal(100, 64), *d.layers((64 + 128, 512), (128, 100))], [d.ids(100, 32, 50), d.ids(100, 32, 50)]


def transformer():
    d = Draw()
    weights = [d.normal(1000, 128)]
    for _ in range(2):
        weights += d.layers((128, 384), (128, 128)) + scale_and_shift(128)
        weights += d.layers((128, 512), (512, 128)) + scale_and_shift(128)
    return weights + d.layers((128, 1000)), [d.ids(1000, 16, 64), d.ids(1000, 16, 64)]


def convnet():
    d = Draw()
    return d.layers((5, 5, 1, 32), (5, 5, 32, 64), (3136, 256), (256, 10)), [d.normal(64, 28, 28, 1), d.ids(10, 64)]


def resnet():
    d = Draw()
    weights = [d.kernel(3, 3, 3, 32), *scale_and_shift(32)]
    for _ in range(6):
        weights += [d.kernel(3, 3, 32, 32), *scale_and_shift(32)]
    return weights + d.layers((32, 10)), [d.normal(32, 32, 32, 3), d.ids(10, 32)]


def dcgan():
    d = Draw()
    generator = [d.kernel(100, 8 * 8 * 128), *scale_and_shift(128), d.kernel(4, 4, 64, 128), *scale_and_shift(64)]
    generator += [d.kernel(4, 4, 3, 64)]
    critic = [d.kernel(4, 4, 3, 64), d.kernel(4, 4, 64, 128), *scale_and_shift(128), d.kernel(8 * 8 * 128, 1)]
    return generator + critic, [d.normal(32, 100), np.tanh(d.normal(32, 32, 32, 3))]
