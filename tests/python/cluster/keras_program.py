"""FOLDER: checks horovod.keras on two ranks against plain Keras on the whole batches."""

import copy
import sys

import horovod.tensorflow
import horovod.tensorflow.keras as hvd
import numpy as np
import tensorflow as tf
from numpy.testing import assert_allclose
from tensorflow import keras

hvd.init()
rank = hvd.rank()
random = np.random.RandomState(0)
x, y = random.normal(size=(16, 3)), random.normal(size=(16, 1))


def compiled(optimizer, seed):
    layer = keras.layers.Dense(1, input_shape=[3], kernel_initializer=keras.initializers.RandomNormal(seed=seed))
    model = keras.Sequential([layer])
    model.compile(optimizer, "mse")
    return model


def fit_share(model, epochs, *callbacks):
    return model.fit(x[rank::2], y[rank::2], 4, epochs, 0, list(callbacks), shuffle=False).history


def assert_same_weights(one, other):
    for ours, theirs in zip(one.get_weights(), other.get_weights()):
        assert_allclose(ours, theirs, atol=1e-6)


assert (hvd.allreduce(float(rank)), hvd.broadcast(rank, 1), hvd.allgather([rank]).tolist()) == (0.5, 1, [0, 1])

shared = compiled(hvd.DistributedOptimizer(keras.optimizers.Adam(0.1)), seed=1 + rank)
history = fit_share(shared, 2, hvd.callbacks.BroadcastGlobalVariablesCallback(0), hvd.callbacks.MetricAverageCallback())
alone = compiled(keras.optimizers.Adam(0.1), seed=1)
assert_allclose(history["loss"], alone.fit(x, y, 8, 2, 0, shuffle=False).history["loss"], rtol=1e-5)
assert_same_weights(shared, alone)

path = f"{sys.argv[1]}/{rank}.h5"
shared.save(path)
resumed = hvd.load_model(path)
fit_share(resumed, 1)
alone.fit(x, y, 8, 1, 0, shuffle=False)
assert_same_weights(resumed, alone)

model = compiled(horovod.tensorflow.DistributedOptimizer(keras.optimizers.SGD(0.08, momentum=0.5)), seed=1)
seen = []
note = keras.callbacks.LambdaCallback(
    on_batch_begin=lambda *_: seen.append(keras.backend.batch_get_value([model.optimizer.lr, model.optimizer.momentum]))
)
warm_up, decay = hvd.callbacks.LearningRateWarmupCallback(2), hvd.callbacks.LearningRateScheduleCallback(0.1, 2)
assert_allclose(fit_share(model, 3, warm_up, decay, note)["lr"], [0.06, 0.08, 0.008], rtol=1e-5)
rates = np.array([0.08, 0.05, 0.06, 0.07, 0.08, 0.008, 0.008])
assert_allclose(seen, np.transpose([rates[1:], 0.5 * rates[1:] / rates[:-1]]), rtol=1e-5)

weight = keras.backend.variable(0.0)
step = hvd.DistributedOptimizer(keras.optimizers.SGD(1.0)).minimize(lambda: weight * rank, [weight])
keras.backend.get_session().run(step)
assert keras.backend.get_value(weight) == -0.5
summing = horovod.tensorflow.DistributedOptimizer(
    keras.optimizers.SGD(1.0), use_locking=True, op=horovod.tensorflow.Sum
)
step = summing.minimize(lambda: weight * rank, [weight])
keras.backend.get_session().run(step)
assert keras.backend.get_value(weight) == -1.5

# An Estimator copies its params.
copied = copy.deepcopy(hvd.DistributedOptimizer(tf.train.AdamOptimizer()))
assert isinstance(copied, horovod.tensorflow.DistributedOptimizer)
print("checked")
