"""tf.estimator: models that are given as functions, and are trained, evaluated and exported through a folder."""
