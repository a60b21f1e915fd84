"""tf.contrib.cudnn_rnn's layers, on ordinary cells."""
