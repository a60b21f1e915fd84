"""Transposes, repeats, reversals, padding, diagonals and blocks of images."""

import numpy as np

import graphmill.v1 as tf
from op_case import ALL_DTYPES, COMPLEX, OpCase, Rejects, check_rows, fixed, normal, values

INVALID = tf.errors.InvalidArgumentError
REAL = (np.float64,)
SOME = (np.float64, np.uint8, np.object_)
HUGE = 2**62


def int32(value):
    return fixed(np.int32(value))


def reverse_sequence(x, lengths, seq_axis, batch_axis):
    entries = np.moveaxis(x, [batch_axis, seq_axis], [0, 1])
    for entry, length in zip(entries, lengths):
        entry[:length] = entry[:length][::-1].copy()
    return x


def set_diag(x, diagonal):
    positions = np.arange(diagonal.shape[-1])
    x[..., positions, positions] = diagonal
    return x


def band_part(x, lower, upper):
    x = x if lower < 0 else np.triu(x, -lower)
    return x if upper < 0 else np.tril(x, upper)


def pixels_by_phase(x):
    return [x[:, row::2, column::2] for row in range(2) for column in range(2)]


def space_to_batch(x):
    padded = np.pad(x, [[0, 0], [1, 0], [0, 2], [0, 0]])
    return np.concatenate([padded[:, row::2, column::3] for row in range(2) for column in range(3)])


def patches(x, paddings):
    """Windows of 2 by 2 pixels, whose columns are 2 apart, at every second row."""
    padded = np.pad(x, [[0, 0], *paddings, [0, 0]])
    rows, columns = padded.shape[1] - 1, padded.shape[2] - 2
    return np.concatenate([padded[:, i : i + rows : 2, j : j + columns] for i in (0, 1) for j in (0, 2)], -1)


def extract_patches(x, padding):
    return tf.extract_image_patches(x, [1, 2, 2, 1], [1, 2, 1, 1], [1, 1, 2, 1], padding)


test_moving = check_rows(
    [
        OpCase(
            tf.transpose,
            np.transpose,
            ALL_DTYPES,
            [normal(2, 3, 4), (normal(2, 3, 2), int32([1, 2, 0])), normal()],
            [
                Rejects((normal(2, 3), int32([1, 1])), INVALID, "each of 0 to 1 once"),
                Rejects((normal(2, 3), int32([0])), ValueError, "one element for each"),
            ],
        ),
        OpCase(
            lambda x: tf.matrix_transpose(x, conjugate=True),
            lambda x: np.swapaxes(x, -1, -2).conj(),
            COMPLEX,
            [normal(2, 3, 2)],
            name="matrix_transpose",
        ),
        OpCase(
            tf.invert_permutation,
            np.argsort,
            (np.int32, np.int64),
            [values([2, 0, 3, 1]), values([])],
            [Rejects(values([0, 2]), INVALID, "2 is not in"), Rejects(values([1, 1]), INVALID, "occurs twice")],
        ),
        OpCase(
            tf.tile,
            np.tile,
            SOME,
            [(normal(2, 3), int32([2, 3])), (normal(2), fixed(np.int64([0]))), (normal(), int32([]))],
            [
                Rejects((normal(2), int32([-1])), ValueError, "must not be negative"),
                Rejects((normal(4), fixed(np.int64([HUGE]))), tf.errors.ResourceExhaustedError, "does not fit"),
            ],
        ),
        OpCase(
            tf.broadcast_to,
            np.broadcast_to,
            SOME,
            [(normal(3, 1), int32([2, 3, 2])), (normal(), int32([0]))],
            [
                Rejects((normal(3), int32([1])), ValueError, "must be 1 or 1"),
                Rejects((normal(1, 1), int32([1])), ValueError, "fewer dimensions"),
            ],
        ),
        OpCase(
            lambda x, counts: [tf.repeat(x, counts, -1), tf.repeat(x, 2)],
            lambda x, counts: [np.repeat(x, counts, -1), np.repeat(x, 2)],
            REAL,
            [(normal(2, 3), int32([2, 0, 1])), (normal(2, 3), int32(2))],
            [Rejects((normal(2), int32([2, -1])), INVALID, "negative")],
            name="repeat",
            needs="rank",
            dynamic_shape=True,
        ),
        OpCase(
            lambda *xs: tf.meshgrid(*xs) + tf.meshgrid(*xs, indexing="ij"),
            lambda *xs: [*np.meshgrid(*xs), *np.meshgrid(*xs, indexing="ij")],
            REAL,
            [(normal(2), normal(3), normal(1))],
            name="meshgrid",
        ),
        OpCase(
            tf.reverse,
            lambda x, axes: np.flip(x, tuple(axes)),
            SOME,
            [(normal(2, 3, 2), int32([0, -2])), (normal(0, 2), int32([0]))],
            [Rejects((normal(2), int32([0, -1])), ValueError, "listed twice")],
        ),
        OpCase(
            lambda x, lengths: tf.reverse_sequence(x, lengths, 1),
            lambda x, lengths: reverse_sequence(x, lengths, 1, 0),
            SOME,
            [(normal(3, 4, 2), int32([3, 0, 4]))],
            [
                Rejects((normal(1, 2), int32([3])), INVALID, r"seq_lengths\[0\] = 3"),
                Rejects((normal(2, 2), int32([1])), ValueError, "a length for each"),
            ],
            name="reverse_sequence",
        ),
        OpCase(
            lambda x, lengths: tf.reverse_sequence(x, lengths, 1, 3),
            lambda x, lengths: reverse_sequence(x, lengths, 1, 3),
            REAL,
            [(normal(2, 3, 2, 2), fixed(np.int64([2, 3])))],
            name="reverse_sequence_time_first",
        ),
        OpCase(
            tf.roll,
            lambda x, shift, axis: np.roll(x, shift.tolist(), axis.tolist()),
            SOME,
            [
                (normal(3, 4), int32([-4, 1, 6]), int32([0, -1, 1])),
                (normal(3), int32(3), int32(0)),
                (normal(0), int32(1), int32(0)),
            ],
            [Rejects((normal(3), int32(1), int32(1)), INVALID, "out of range")],
        ),
    ]
)

test_padding = check_rows(
    [
        OpCase(
            tf.pad,
            np.pad,
            (np.float64, np.float16, np.complex64, np.bool_),
            [(normal(2, 3), int32([[1, 0], [2, 1]])), (normal(0), fixed(np.int64([[1, 1]])))],
            [
                Rejects((normal(2), int32([[-1, 0]])), ValueError, "must not be negative"),
                Rejects((normal(2, 2), int32([[1, 0]])), ValueError, "a pair"),
                Rejects((normal(2), fixed(np.int64([[HUGE, HUGE]]))), tf.errors.ResourceExhaustedError, "does not fit"),
            ],
        ),
        OpCase(
            lambda x, filler: tf.pad(x, [[0, 2]], constant_values=filler),
            lambda x, filler: np.hstack([x, filler, filler]),
            (np.float32, np.object_),
            [(normal(2), normal())],
            name="pad_with_value",
        ),
        *(
            OpCase(
                lambda x, paddings, mode=mode: tf.pad(x, paddings, mode),
                lambda x, paddings, mode=mode: np.pad(x, paddings, mode),
                SOME,
                [(normal(3, 4), int32([[2, 2], [0, 3]]))],
                [Rejects((normal(2), int32([[0, 3]])), INVALID, "padded by at most")],
                name=mode,
            )
            for mode in ("reflect", "symmetric")
        ),
    ]
)

test_diagonals = check_rows(
    [
        OpCase(
            tf.diag,
            lambda x: np.diag(x.ravel()).reshape(x.shape * 2),
            REAL,
            [normal(3), normal(2, 2), normal(0)],
            [Rejects(normal(), ValueError, "at least 1")],
        ),
        OpCase(
            tf.diag_part,
            lambda x: np.einsum("ijij->ij", x),
            REAL,
            [normal(2, 3, 2, 3)],
            [Rejects(normal(2, 3), ValueError, "two halves"), Rejects(normal(2, 2, 2), ValueError, "two halves")],
        ),
        OpCase(tf.matrix_diag, lambda x: x[..., None] * np.eye(x.shape[-1]), REAL, [normal(2, 3), normal(0)]),
        OpCase(
            tf.matrix_diag_part,
            lambda x: np.diagonal(x, 0, -2, -1),
            SOME,
            [normal(2, 3, 2), normal(2, 3), normal(0, 2)],
        ),
        OpCase(
            tf.matrix_set_diag,
            set_diag,
            SOME,
            [(normal(2, 2, 3), normal(2, 2)), (normal(3, 2), normal(2))],
            [Rejects((normal(3, 2), normal(3)), ValueError, "diagonal must fit")],
        ),
        OpCase(
            tf.matrix_band_part,
            band_part,
            (np.float64, np.bool_),
            [(normal(2, 3, 4), int32(-1), int32(0)), (normal(4, 3), int32(1), int32(1))],
            [Rejects((normal(2, 2), int32(3), int32(0)), INVALID, "num_lower")],
        ),
        OpCase(
            lambda n: [tf.eye(n), tf.eye(2, n, [1], tf.int32)],
            lambda n: [np.eye(n, dtype=np.float32), np.eye(2, n, dtype=np.int32)[None]],
            (np.int32,),
            [values(3), values(0)],
            name="eye",
        ),
    ]
)

test_blocks = check_rows(
    [
        OpCase(
            lambda x: tf.space_to_depth(x, 2),
            lambda x: np.concatenate(pixels_by_phase(x), -1),
            SOME,
            [normal(2, 2, 4, 2)],
            [Rejects(normal(1, 3, 2, 1), ValueError, "3, which is not a multiple of 2")],
            name="space_to_depth",
        ),
        OpCase(
            lambda x: tf.depth_to_space(tf.concat(pixels_by_phase(x), -1), 2),
            lambda x: x,
            REAL,
            [normal(1, 4, 2, 2)],
            name="depth_to_space",
        ),
        OpCase(
            lambda x: tf.space_to_depth(tf.transpose(x, [0, 3, 1, 2]), 2, data_format="NCHW"),
            lambda x: np.concatenate(pixels_by_phase(x), -1).transpose(0, 3, 1, 2),
            REAL,
            [normal(1, 2, 4, 2)],
            name="channels_first",
        ),
        OpCase(
            lambda x: tf.space_to_batch_nd(x, [2, 3], [[1, 0], [0, 2]]),
            space_to_batch,
            REAL,
            [normal(2, 3, 4, 1)],
            [Rejects(normal(1, 2, 1, 1), ValueError, "not a multiple of 2")],
            name="space_to_batch_nd",
        ),
        OpCase(
            lambda x: tf.batch_to_space(tf.concat(pixels_by_phase(x), 0), [[0, 1], [1, 0]], 2),
            lambda x: x[:, :-1, 1:],
            REAL,
            [normal(2, 2, 4, 1)],
            name="batch_to_space",
        ),
        OpCase(
            lambda x: [extract_patches(x, "SAME"), extract_patches(x, "VALID")],
            lambda x: [patches(x, [[0, 1], [1, 1]]), patches(x, [[0, 0], [0, 0]])],
            (np.float64, np.uint8),
            [normal(2, 3, 4, 2)],
            [Rejects(normal(1, 2, 1, 1), ValueError, "does not fit")],
            name="extract_image_patches",
        ),
    ]
)
