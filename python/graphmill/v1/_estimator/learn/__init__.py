"""The older estimators of tf.contrib.learn, which run on those of tf.estimator."""
