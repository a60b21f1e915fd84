"""The backend's cross-entropies and CTC."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import epsilon
from graphmill.v1._keras.names import export_in, keras_export

export_in("backend", in_top_k=tf.nn.in_top_k)


def _logits_behind(output: Any, op_type: str) -> Any:
    """Returns the input of the Softmax or Sigmoid that made `output`, if one did. Logits give the exacter loss."""
    while output.op.type == "Identity":
        output = output.op.inputs[0]
    return output.op.inputs[0] if output.op.type == op_type else None


def _clipped(probabilities: Any) -> Any:
    return tf.clip_by_value(probabilities, epsilon(), 1 - epsilon())


@keras_export("backend")
def categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Any:
    """Returns the cross-entropy between distributions along an axis."""
    output = tf.convert_to_tensor(output)
    logits = output if from_logits else _logits_behind(output, "Softmax") if axis == -1 else None
    if logits is not None:
        return tf.nn.softmax_cross_entropy_with_logits_v2(labels=target, logits=logits, axis=axis)
    return -tf.reduce_sum(target * tf.log(_clipped(output / tf.reduce_sum(output, axis, keepdims=True))), axis)


@keras_export("backend")
def sparse_categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Any:
    """Returns the cross-entropy between class numbers and distributions along an axis."""
    output = tf.convert_to_tensor(output)
    rank = output.shape.ndims
    is_last = axis == -1 or axis == rank - 1
    logits = output if from_logits else _logits_behind(output, "Softmax") if is_last else None
    if logits is None:
        logits = tf.log(_clipped(output))
    if not is_last:
        logits = tf.transpose(logits, [*(other for other in range(rank) if other != axis % rank), axis % rank])
    labels = tf.reshape(tf.cast(target, tf.int64), tf.shape(logits)[:-1])
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)


@keras_export("backend")
def binary_crossentropy(target: Any, output: Any, from_logits: bool = False) -> Any:
    """Returns the cross-entropy of each element."""
    output = tf.convert_to_tensor(output)
    logits = output if from_logits else _logits_behind(output, "Sigmoid")
    if logits is not None:
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=target, logits=logits)
    output = _clipped(output)
    return -(target * tf.log(output + epsilon()) + (1 - target) * tf.log(1 - output + epsilon()))


@keras_export("backend")
def ctc_label_dense_to_sparse(labels: Any, label_lengths: Any) -> Any:
    """Returns a SparseTensor of the first `label_lengths` labels of each row."""
    indices = tf.where(tf.sequence_mask(label_lengths, tf.shape(labels)[1]))
    return tf.SparseTensor(indices, tf.gather_nd(labels, indices), tf.shape(labels, out_type=tf.int64))


def _time_major_logs(y_pred: Any) -> Any:
    return tf.log(tf.transpose(y_pred, [1, 0, 2]) + epsilon())


@keras_export("backend")
def ctc_batch_cost(y_true: Any, y_pred: Any, input_length: Any, label_length: Any) -> Any:
    """Returns a column of CTC losses, from probabilities of shape [batch, time, classes]."""
    input_length, label_length = (tf.cast(tf.reshape(x, [-1]), tf.int32) for x in (input_length, label_length))
    labels = ctc_label_dense_to_sparse(tf.cast(y_true, tf.int32), label_length)
    return tf.expand_dims(tf.nn.ctc_loss(labels, _time_major_logs(y_pred), input_length), 1)


@keras_export("backend")
def ctc_decode(y_pred: Any, input_length: Any, greedy: bool = True, beam_width: int = 100, top_paths: int = 1) -> Any:
    """Returns the likeliest label sequences, padded with -1, and their scores."""
    logs, lengths = _time_major_logs(y_pred), tf.cast(input_length, tf.int32)
    if greedy:
        paths, scores = tf.nn.ctc_greedy_decoder(logs, lengths)
    else:
        paths, scores = tf.nn.ctc_beam_search_decoder(logs, lengths, beam_width, top_paths)
    return [tf.sparse_tensor_to_dense(path, default_value=-1) for path in paths], scores
