"""tf.contrib.training's hyperparameters and sampling."""
