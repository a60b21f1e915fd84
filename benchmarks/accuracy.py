"""Measures the worst error of each vectorised float32 function, in ulps, against float64. See docs/accuracy.md.

    graphmill run benchmarks/accuracy.py [--stride N] [--sets AVX2 ...] [function ...]

It also runs on TensorFlow 1.14, which needs Python 3.6.
"""

import argparse

import numpy as np
import scipy.special
import tensorflow as tf

SELU_SCALE, SELU_ALPHA = 1.0507009873554804934, 1.6732632423543772848
SMALLEST_NORMAL = 2.0**-126
OVERFLOW = 2.0**128
BLOCK = 2**20  # Bit patterns.
BLOCK_COUNT = 2**32 // BLOCK
RESWEPT_BLOCKS = 16

# Each in a graph, and in float64.
FUNCTIONS = {
    "exp": (tf.exp, np.exp),
    "expm1": (tf.expm1, np.expm1),
    "log": (tf.log, np.log),
    "log1p": (tf.log1p, np.log1p),
    "tanh": (tf.tanh, np.tanh),
    "sigmoid": (tf.sigmoid, scipy.special.expit),
    "erf": (tf.erf, scipy.special.erf),
    "sin": (tf.sin, np.sin),
    "cos": (tf.cos, np.cos),
    "sqrt": (tf.sqrt, np.sqrt),
    "rsqrt": (tf.rsqrt, lambda x: 1 / np.sqrt(x)),
    "x**3": (lambda x: x**3, lambda x: x * x * x),
    "x**-0.75": (lambda x: x**-0.75, lambda x: x**-0.75),
    "10**x": (lambda x: 10.0**x, lambda x: 10.0**x),
    "softplus": (tf.nn.softplus, lambda x: np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))),
    "log_sigmoid": (tf.log_sigmoid, lambda x: np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x)))),
    "softsign": (tf.nn.softsign, lambda x: x / (np.abs(x) + 1)),
    "elu": (tf.nn.elu, lambda x: np.where(x < 0, np.expm1(x), x)),
    "selu": (tf.nn.selu, lambda x: SELU_SCALE * np.where(x < 0, SELU_ALPHA * np.expm1(x), x)),
}


def normal_floats(start, stop, stride):
    """Returns the normal numbers among the bit patterns in this range that are multiples of `stride`."""
    floats = np.arange(start + -start % stride, stop, stride, dtype=np.int64).astype(np.uint32).view(np.float32)
    with np.errstate(invalid="ignore"):
        return floats[np.isfinite(floats) & (np.abs(floats) >= SMALLEST_NORMAL)]


def errors_in_ulps(results, exact):
    """Returns each result's distance from the exact value, in units of float32's spacing at that value."""
    exact = np.clip(exact, -OVERFLOW, OVERFLOW)
    magnitude = np.abs(exact)
    power_of_two = (magnitude.view(np.uint64) & np.uint64(0x7FF << 52)).view(np.float64)
    errors = np.abs(np.clip(results.astype(np.float64), -OVERFLOW, OVERFLOW) - exact)
    errors /= np.clip(power_of_two, SMALLEST_NORMAL, OVERFLOW / 2) * 2.0**-23
    errors[(results == 0) & (magnitude < 2 * SMALLEST_NORMAL)] = 0  # Denormals are flushed.
    unordered = np.isnan(errors)
    errors[unordered] = np.where(np.isnan(results[unordered]) & np.isnan(exact[unordered]), 0, np.inf)
    return errors


def use_instruction_set(name):
    if name is not None:
        from graphmill import _core

        _core.use_instruction_set(name)


class Gauge:
    """One function, compiled for each of some instruction sets. None stands for the engine's own choice."""

    def __init__(self, name, instruction_sets):
        function, self.exact = FUNCTIONS[name]
        with tf.Graph().as_default():
            self.x = tf.placeholder(tf.float32, [None])
            self.y = function(self.x)
            config = tf.ConfigProto(intra_op_parallelism_threads=1)
            self.sessions = {each: tf.Session(config=config) for each in instruction_sets}

    def worst_of(self, inputs):
        """Returns the largest error and its input, by instruction set."""
        worst = {}
        with np.errstate(all="ignore"):
            exact = self.exact(inputs.astype(np.float64))
            for instruction_set, session in self.sessions.items():
                use_instruction_set(instruction_set)
                errors = errors_in_ulps(session.run(self.y, {self.x: inputs}), exact)
                worst[instruction_set] = errors.max(), inputs[errors.argmax()]
        return worst

    def sweep_block(self, block, stride):
        piece = min(BLOCK, 2**14 * stride)  # So that the float64 arrays stay in the cache.
        starts = range(block * BLOCK, (block + 1) * BLOCK, piece)
        pieces = (normal_floats(start, min(start + piece, starts.stop), stride) for start in starts)
        return [self.worst_of(inputs) for inputs in pieces if inputs.size]

    def sweep(self, stride):
        """Takes every stride-th input, and then every input of the blocks that had the largest errors."""
        found = [(block, worst) for block in range(BLOCK_COUNT) for worst in self.sweep_block(block, stride)]
        suspects = set()
        for each in self.sessions if stride > 1 else []:
            ranked = sorted(found, key=lambda entry, each=each: entry[1][each], reverse=True)
            suspects.update(list(dict.fromkeys(block for block, _ in ranked))[:RESWEPT_BLOCKS])
        found += [(block, worst) for block in suspects for worst in self.sweep_block(block, 1)]
        return {each: max(worst[each] for _, worst in found) for each in self.sessions}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("functions", nargs="*", default=list(FUNCTIONS), metavar="function")
    parser.add_argument(
        "--stride", type=int, default=61, help="1 takes all 2^32 inputs; an odd one varies the last bits"
    )
    parser.add_argument("--sets", nargs="+", default=[None], help="names that GRAPHMILL_INSTRUCTION_SET takes")
    options = parser.parse_args()
    if not set(options.functions) <= set(FUNCTIONS) or not 0 < options.stride <= BLOCK:
        parser.error(f"the stride is from 1 to {BLOCK}, and the functions are {', '.join(FUNCTIONS)}")
    for name in options.functions:
        for instruction_set, (error, x) in Gauge(name, options.sets).sweep(options.stride).items():
            print(f"{name:12} {instruction_set or '':8} {error:10.3f} ulps at {x:.9g}", flush=True)


if __name__ == "__main__":
    main()
