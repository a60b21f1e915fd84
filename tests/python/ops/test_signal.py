"""Fourier and cosine transforms, and frames."""

import numpy as np
import pytest
import scipy.fft

import graphmill.v1 as tf
from op_case import OpCase, Rejects, check_rows, normal, uniform

# Real transforms exist in single precision only. Small inputs keep their sums within its tolerance.
SMALL = (-0.1, 0.1)
# The last two lengths are prime, and twice a prime, which take Bluestein's algorithm.
LENGTHS = [1, 2, 7, 12, 53, 202]
VOLUMES = [normal(2, 3, 1, 4)]


def last(rank):
    return tuple(range(-rank, 0))


def cosine_row(kind, norm=None, n=None):
    return OpCase(
        lambda x: [tf.signal.dct(x, kind, n, norm=norm), tf.spectral.idct(x, kind, n, norm=norm)],
        lambda x: [scipy.fft.dct(x, kind, n, norm=norm), scipy.fft.dct(x, [1, 3, 2][kind - 1], n, norm=norm)],
        [np.float32],
        [uniform(*SMALL, 2, 5)],
        name=f"dct_{kind}_{norm}_{n}",
    )


def frames(x, length, step):
    return np.stack([x[:, start : start + length] for start in range(0, x.shape[1] - length + 1, step)], 1)


def overlapped(x, step):
    total = np.zeros((len(x), (x.shape[1] - 1) * step + x.shape[2]), x.dtype)
    for index in range(x.shape[1]):
        total[:, index * step : index * step + x.shape[2]] += x[:, index]
    return total


test_transforms = check_rows(
    [
        OpCase(
            lambda x: [tf.fft(x), tf.ifft(x)],
            lambda x: [scipy.fft.fft(x), scipy.fft.ifft(x)],
            [np.complex128, np.complex64],
            [uniform(*SMALL, 2, length) for length in LENGTHS],
            [Rejects(normal(), ValueError, "at least 1")],
            name="fft",
        ),
        OpCase(
            lambda x: [tf.batch_fft2d(x), tf.ifft2d(x), tf.signal.fft3d(x), tf.spectral.ifft3d(x)],
            lambda x: [each(x, axes=last(rank)) for rank in (2, 3) for each in (np.fft.fftn, np.fft.ifftn)],
            [np.complex128],
            VOLUMES,
            name="fftn",
        ),
        OpCase(
            lambda x: [tf.signal.rfft(x), tf.signal.rfft(x, [9]), tf.signal.rfft2d(x, [3, 4])],
            lambda x: [scipy.fft.rfft(x), scipy.fft.rfft(x, 9), scipy.fft.rfft2(x, (3, 4))],
            [np.float32],
            [uniform(*SMALL, 2, length) for length in LENGTHS],
            name="rfft",
        ),
        OpCase(
            lambda x: [tf.signal.irfft(x), tf.signal.irfft(x, [53]), tf.signal.irfft2d(x, [3, 5])],
            lambda x: [scipy.fft.irfft(x), scipy.fft.irfft(x, 53), scipy.fft.irfft2(x, (3, 5))],
            [np.complex64],
            [uniform(*SMALL, 2, length) for length in LENGTHS[1:]],
            name="irfft",
        ),
        OpCase(lambda x: tf.signal.irfft3d(tf.signal.rfft3d(x)), lambda x: x, [np.float32], VOLUMES, name="rfft3d"),
        OpCase(
            lambda x: [tf.signal.fftshift(x), tf.signal.ifftshift(x, -1)],
            lambda x: [np.fft.fftshift(x), np.fft.ifftshift(x, -1)],
            [np.float32],
            [normal(4, 5)],
            name="shifts",
        ),
        cosine_row(1),
        cosine_row(2, n=7),
        cosine_row(3, "ortho", n=4),
        OpCase(
            lambda x: [tf.signal.frame(x, 4, 2, axis=1), tf.signal.frame(x, 3, 4, pad_end=True, pad_value=7, axis=-2)],
            lambda x: [frames(x, 4, 2), frames(np.pad(x, [(0, 0), (0, 2), (0, 0)], constant_values=7), 3, 4)],
            [np.float64, np.int32],
            [normal(2, 9, 3)],
            name="frame",
        ),
        OpCase(
            lambda x: [tf.signal.overlap_and_add(x, 2), tf.signal.overlap_and_add(x, 6)],
            lambda x: [overlapped(x, 2), overlapped(x, 6)],
            [np.float64, np.int32],
            [normal(2, 3, 5)],
            name="overlap_and_add",
        ),
    ]
)


@pytest.mark.parametrize("lengths", [[6], [9], [3], [2, 5], [4, 8], [3, 2, 4]])
@pytest.mark.parametrize("is_inverse", [False, True])
def test_the_gradient_of_a_real_transform_is_its_adjoint(lengths, is_inverse):
    name = "irfft"[not is_inverse :] + ("" if len(lengths) == 1 else f"{len(lengths)}d")
    random = np.random.default_rng(0)

    def draw(tensor, shape):
        return random.normal(size=shape) + (1j * random.normal(size=shape) if tensor.dtype.is_complex else 0)

    x = tf.placeholder(tf.complex64 if is_inverse else tf.float32, None if lengths[-1] % 2 else [2, 3, 6])
    y = getattr(tf.signal, name)(x, lengths)
    with tf.Session() as session:
        point = draw(x, (2, 3, 6))
        result = session.run(y, {x: point})
        weights = draw(y, result.shape)
        gradient = session.run(tf.gradients(y, x, tf.constant(weights, y.dtype))[0], {x: point})
    assert np.vdot(gradient, point).real == pytest.approx(np.vdot(weights, result).real, abs=1e-4)
