"""Carries an embedding's rows over from one vocabulary to another."""

from __future__ import annotations

from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._framework.tensor import Tensor


class VocabInfo(NamedTuple):
    """Tells `warm_start` that a matrix has a row, or with `axis=1` a column, for each line of a vocabulary file.

    A size of -1 takes the whole file. New words and the `num_oov_buckets` after them start from `backup_initializer`,
    or else from zero.
    """

    new_vocab: str
    new_vocab_size: int
    num_oov_buckets: int
    old_vocab: str
    old_vocab_size: int = -1
    backup_initializer: Any = None
    axis: int = 0


def _words(path: str, count: int) -> list[bytes]:
    with tf.gfile.GFile(path, "rb") as file:
        words: list[bytes] = file.read().removeprefix(b"\xef\xbb\xbf").splitlines()
    if count > len(words):
        raise ValueError(f"The vocabulary {path!r} has {len(words)} lines, but its size is given as {count}.")
    return words if count < 0 else words[:count]


def remapped(stored: Tensor, stored_shape: list[int], shape: list[int], info: VocabInfo) -> Tensor:
    """Returns a matrix of this shape in which each word of the new vocabulary has its values from the old."""
    old, new = _words(info.old_vocab, info.old_vocab_size), _words(info.new_vocab, info.new_vocab_size)
    axis = info.axis
    if axis not in (0, 1) or len(shape) != 2 or len(stored_shape) != 2 or shape[1 - axis] != stored_shape[1 - axis]:
        raise ValueError(f"A matrix of shape {stored_shape} cannot become one of {shape} by changing axis {axis}.")
    if len(set(old)) < len(old):
        raise ValueError(f"The vocabulary {info.old_vocab!r} has a word twice.")
    if len(old) > stored_shape[axis] or len(new) + info.num_oov_buckets != shape[axis]:
        raise ValueError(
            f"The vocabularies have {len(old)} words and then {len(new)} with {info.num_oov_buckets} buckets, which "
            f"does not fit axis {axis} of the stored shape {stored_shape} and the variable's {shape}."
        )
    # The old words take the first numbers, which are therefore their rows.
    numbers = tf.unique(tf.constant(old + new, tf.string)).idx[len(old) :]
    numbers = tf.concat([numbers, tf.fill([info.num_oov_buckets], len(old))], 0)
    rows = tf.where(numbers < len(old), numbers, stored_shape[axis] + tf.range(shape[axis]))
    backup = (info.backup_initializer or tf.zeros_initializer())(shape, dtype=stored.dtype)
    matrix: Tensor = tf.gather(tf.concat([stored, backup], axis), rows, axis=axis)
    return matrix
