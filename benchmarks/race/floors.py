"""The work that no engine can avoid in one step of each workload: its products' operations, and the bytes it moves.

A convolution counts as its direct sums, so a Winograd transform can beat the floor.
"""

from __future__ import annotations

import inputs

# Adam reads and writes each weight and its two moments.
ADAM_PASSES = 6


def layers(rows: int, *widths: int) -> list[int]:
    """The multiply-adds of each of a row of dense layers."""
    return [rows * inner * outer for inner, outer in zip(widths, widths[1:])]


def trained(first: int, *later: int) -> int:
    """Each product is repeated for its weights' gradient and, but for the first, for its input's."""
    return 2 * first + 3 * sum(later)


def _transformer() -> int:
    tokens = 16 * 64
    block = layers(tokens, 128, 384) + layers(tokens, 128, 128, 512, 128) + 2 * [tokens * 64 * 128]
    return 3 * (2 * sum(block) + tokens * 128 * 1000)


def _dcgan() -> int:
    projection, score = 32 * 100 * 8192, 32 * 8192
    wide, narrow = 32 * 8 * 8 * 16 * 64 * 128, 32 * 16 * 16 * 16 * 3 * 64
    # The critic sees two batches, has gradients for both, and passes one more back to the generator.
    critic = 2 * trained(narrow, wide, score) + narrow + wide + score
    return trained(projection, wide, narrow) + critic


MULTIPLY_ADDS = {
    "policy": sum(layers(1, 8, 64, 64, 4)),
    "latent": 3 * 15 * 2 * 15,
    # With no product, these count their arithmetic: two operations on 100 doubles, and about ten on each float.
    "loop": inputs.LOOP_ITERATIONS * 2 * 100,
    "likelihood": 100_000 * 5,
    "mlp": trained(*layers(64, 784, 256, 256, 10)),
    # The value, its first derivatives and a second one take four passes, and training triples them.
    "pinn": 3 * 4 * sum(layers(4000, 2, *6 * [20], 1)),
    "embedding": 512 * 64 * 4,
    "lstm": 3 * (1600 * 192 * 512 + 1600 * 128 * 100),
    "transformer": _transformer(),
    "convnet": trained(64 * 28 * 28 * 25 * 32, 64 * 14 * 14 * 25 * 32 * 64, *layers(64, 3136, 256, 10)),
    "resnet": trained(32 * 1024 * 9 * 3 * 32, *6 * [32 * 1024 * 9 * 32 * 32], 32 * 32 * 10),
    "dcgan": _dcgan(),
}


def flops(workload: str) -> int:
    return 2 * MULTIPLY_ADDS[workload]


def moved_bytes(workload: str) -> int:
    weights, batch = inputs.load(workload)
    fed = sum(array.nbytes for array in batch)
    if workload == "embedding":  # Only the rows that are looked up are read and written.
        return fed + 2 * sum(len(ids) for ids in batch) * weights[0][0].nbytes
    passes = {"policy": 1, "latent": 2, "loop": 2}.get(workload, ADAM_PASSES)
    return fed + passes * sum(array.nbytes for array in weights)
