"""The conventions that only TensorFlow can settle: signs of factors, folded gradients, windows, bins and formats."""
import numpy as np
import tensorflow as tf

import probe

rng = np.random.RandomState(0)
sess = tf.Session()
linalg, signal = tf.linalg, tf.signal


def show(name, tensors, **tolerances):
    tensors = tf.nest.flatten(tensors)
    probe.value(name + " shapes", [tensor.shape.as_list() for tensor in tensors])
    probe.value(name, sess.run(tensors), **tolerances)


square = tf.constant(rng.randn(4, 4))
tall = tf.constant(rng.randn(5, 3))
positive = tf.matmul(square, square, transpose_b=True) + np.eye(4)
for name, function, x in [
    ("cholesky", tf.cholesky, positive),
    ("eigh", linalg.eigh, square),
    ("qr", tf.qr, tall),
    ("svd", tf.svd, tall),
    ("logdet", linalg.logdet, positive),
]:
    results = tf.nest.flatten(function(x))
    show(name, results)
    weights = [tf.constant(rng.normal(size=y.shape.as_list())) for y in results]
    show(name + " gradient", tf.gradients(results, x, weights))
show("full qr", tf.qr(tall, full_matrices=True))
show("lu", linalg.lu(square, tf.int64))
show("singular slogdet", linalg.slogdet(np.zeros((2, 2))))
show("no real root", tf.is_nan(linalg.sqrtm(-positive)))
probe.value("fields", [tf.qr(tall)._fields, linalg.lu(square)._fields, linalg.slogdet(square)._fields])
probe.value("names", [tf.matrix_inverse(square).name, tf.svd(square)[1].name, signal.rfft([1.0]).name])

above, main, below, sides = rng.randn(3), rng.randn(4) + 3, rng.randn(3), rng.randn(2, 4)
diagonals = [tf.constant(each) for each in (above, main, below)]
show("sequence", linalg.tridiagonal_solve(diagonals, tf.constant(sides[0]), "sequence", partial_pivoting=False))
show("matrix", linalg.tridiagonal_solve(positive, tf.constant(sides), "matrix", transpose_rhs=True))
show("tridiagonal product", linalg.tridiagonal_matmul(positive, square, "matrix"))

for length in 1, 4, 5:
    show("windows of %d" % length, [signal.hann_window(length), signal.hamming_window(length, False, tf.float64)])
sound = tf.constant(rng.randn(2, 23).astype(np.float32))
for name, options in [
    ("default", {}),
    ("longer", {"fft_length": 9, "window_fn": signal.hamming_window}),
    ("shorter", {"fft_length": 4, "window_fn": None}),
]:
    spectra = tf.contrib.signal.stft(sound, 6, 4, pad_end=name == "longer", **options)
    show("stft " + name, [tf.real(spectra), tf.imag(spectra), signal.inverse_stft(spectra, 6, 4, **options)])
show("stft gradient", tf.gradients(tf.abs(signal.stft(sound, 6, 4)), sound))
show("undone", signal.inverse_stft(signal.stft(sound, 8, 3), 8, 3, window_fn=signal.inverse_stft_window_fn(3)))
fed_length = tf.placeholder_with_default(5, [])
probe.value("fed length", sess.run(tf.abs(signal.stft(sound, fed_length, fed_length - 2))))
probe.value("open shape", signal.stft(tf.placeholder(tf.float32, [3, None]), 400, 160).shape.as_list())
show("too short", signal.frame([1, 2], 3, 2))
show("mel", [signal.linear_to_mel_weight_matrix(4, 17), signal.linear_to_mel_weight_matrix(2, 6, 8000, 0.0, 4000.0)])
show("mfcc", signal.mfccs_from_log_mel_spectrograms(sound[:, :7]))
probe.raises("above Nyquist", lambda: signal.linear_to_mel_weight_matrix(upper_edge_hertz=5000.0))
probe.raises("dct type", lambda: signal.dct(sound, 4))
probe.raises("float64 rfft", lambda: signal.rfft(square))

measurements = [-1.0, 0.0, 1.5, 2.0, 5.0, 9.0]
histograms = tf.histogram_fixed_width, tf.histogram_fixed_width_bins
show("histogram", [each(measurements, [0.0, 5.0], 5) for each in histograms])
show("paddings", tf.required_space_to_batch_paddings([5, 6], [2, 4], [[1, 1], [0, 1]]))
volume = tf.constant(rng.randn(1, 3, 2, 4, 2).astype(np.float32))
for padding in "SAME", "VALID":
    patches = tf.extract_volume_patches(volume, [1, 2, 2, 3, 1], [1, 2, 1, 2, 1], padding)
    show("volume patches " + padding, patches)
    probe.value("volume gradient " + padding, sess.run(tf.gradients(patches * patches, volume)))
show("guarantee", tf.guarantee_const([1, 2]))
probe.value("timestamp is recent", bool(1e9 < sess.run(tf.timestamp()) < 1e10))
