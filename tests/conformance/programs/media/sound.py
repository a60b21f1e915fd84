"""WAV files, spectrograms and MFCCs."""
import numpy as np
import tensorflow as tf
from _files import noise, wav
from tensorflow.contrib.framework.python.ops import audio_ops
from tensorflow.python.ops import gen_audio_ops

import probe

sess = tf.Session()


def report(name, tensor, **tolerances):
    probe.value(name, [tensor.shape.as_list(), sess.run(tensor)], **tolerances)


stereo = wav(noise(4, 2, bits=16).view(np.int16), 8000)
for channels, samples in [(-1, -1), (1, 2), (3, 5), (0, 0)]:
    report("decoded to %d by %d" % (samples, channels), tf.audio.decode_wav(stereo, channels, samples).audio, atol=0)
report("rate", audio_ops.decode_wav(stereo).sample_rate)
report("encoded", audio_ops.encode_wav([[0.5, -1], [1, -2], [1.5 / 32768, -2.5 / 32768]], 44100))

sound = tf.audio.decode_wav(wav(noise(700, 1, bits=16).view(np.int16), 16000), 1, 700)
for size, stride in [(2, 300), (5, 350), (16, 400), (701, 1)]:
    report("windows of %d" % size, gen_audio_ops.audio_spectrogram(sound.audio, size, stride))
powers = audio_ops.audio_spectrogram(sound.audio, 400, 160, magnitude_squared=True)
report("powers", powers[..., ::32])
report("MFCC", audio_ops.mfcc(powers, sound.sample_rate))
report("MFCC up to half the rate", audio_ops.mfcc(powers, 8000, 4000, 0, 10, 10))
report("MFCC with empty bands", audio_ops.mfcc(powers[..., :17], 44100, 7600, 300, dct_coefficient_count=5))
report("MFCC of silence", audio_ops.mfcc(powers * 0, 16000, dct_coefficient_count=2))

REFUSED = {
    "text": tf.audio.decode_wav(b"plain text, but long enough"),
    "truncated": tf.audio.decode_wav(stereo[:-3]),
    "no data": tf.audio.decode_wav(stereo[:36]),
    "no rate": tf.audio.encode_wav([[0.0]], 0),
    "window of 1": audio_ops.audio_spectrogram(sound.audio, 1, 1),
    "more coefficients than bands": audio_ops.mfcc(powers, 16000, dct_coefficient_count=41),
    "crossed limits": audio_ops.mfcc(powers, 16000, lower_frequency_limit=5000),
}
for name, tensor in sorted(REFUSED.items()):
    probe.raises(name, lambda: sess.run(tensor))
probe.raises("negative count", lambda: tf.audio.decode_wav(stereo, -2))
probe.raises("samples without channels", lambda: tf.audio.encode_wav([0.0], 8000))
