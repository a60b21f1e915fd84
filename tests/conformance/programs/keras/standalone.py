"""A program for standalone Keras, partly in Keras 1's words. Recorded with Keras 2.2.4 on TensorFlow 1.14."""

import keras.backend as K
import numpy as np
from keras import optimizers
from keras.engine.topology import Layer
from keras.layers import LSTM, Embedding, Input, Lambda
from keras.layers.convolutional import Convolution2D, MaxPooling2D
from keras.layers.core import Activation, Dense, Flatten
from keras.layers.merge import concatenate
from keras.layers.normalization import BatchNormalization
from keras.models import Model, Sequential
from keras.regularizers import l2
from keras.utils import np_utils

import probe

rng = np.random.RandomState(0)
images, labels = rng.rand(8, 4, 4, 1), np_utils.to_categorical(np.arange(8) % 2)


def numbers(history):
    return {name: np.array(values, np.float64) for name, values in history.history.items()}


np.random.seed(1)
model = Sequential()
model.add(Convolution2D(2, 3, 3, border_mode="same", W_regularizer=l2(0.1), input_shape=(4, 4, 1)))
model.add(MaxPooling2D(pool_size=(2, 2)))
model.add(Flatten())
model.add(Dense(output_dim=2, init="he_uniform"))
model.add(Activation("softmax"))
probe.value("names", [w.name for w in model.weights])
start = model.get_weights()
probe.value("weights that NumPy's seed fixes", start)
# The steps that read the step count are left out: in Keras 2.2 they race with its increment.
probe.value("defaults", [optimizers.get(name).get_config() for name in ("adam", "adamax", "nadam")])
for name in ("adadelta", "adagrad", "rmsprop", optimizers.SGD(0.1, 0.9, 0.0, True, clipnorm=0.1)):
    model.set_weights(start)
    model.compile(loss="categorical_crossentropy", optimizer=name, metrics=["accuracy"])
    history = model.fit(images, labels, batch_size=3, nb_epoch=2, verbose=0, class_weight={0: 2, 1: 1})
    probe.value(type(model.optimizer).__name__, [numbers(history), model.get_weights()[-1]])


class Pool(Layer):
    supports_masking = True

    def build(self, input_shape):
        self.shape_given = input_shape
        self.w = K.variable(np.ones((input_shape[-1], 1)))
        self.trainable_weights = [self.w]

    def call(self, x, mask=None):
        return K.sum(x * K.dot(x, self.w) * K.cast(mask, "float32")[..., None], axis=1)

    def compute_mask(self, x, mask=None):
        return None

    def compute_output_shape(self, input_shape):
        return input_shape[0], input_shape[2]


class SignDescent(optimizers.Optimizer):
    def __init__(self, lr, **kwargs):
        super().__init__(**kwargs)
        self.iterations, self.lr = K.variable(0, dtype="int64"), K.variable(lr)

    def get_updates(self, loss, params):
        signs = [K.tanh(gradient) for gradient in self.get_gradients(loss, params)]
        with K.tf.control_dependencies(signs):
            steps = [K.update_sub(weight, self.lr * sign) for weight, sign in zip(params, signs)]
        return [K.update_add(self.iterations, 1), *steps]


words = Input(shape=(3,), dtype="int32")
steps = LSTM(2, return_sequences=True)(Embedding(4, 2, mask_zero=True)(words))
pool = Pool()
pooled = BatchNormalization()(pool(steps))
hidden = Lambda(lambda x: K.reshape(x, (K.shape(x)[0], -1)), output_shape=(4,))(concatenate([pooled, pooled]))
model = Model(input=words, output=[Dense(1)(hidden), steps])
model.set_weights([rng.rand(*w.shape) for w in model.get_weights()])
model.compile(SignDescent(0.01), "mse")
data = np.array([[1, 2, 0], [3, 0, 0], [1, 1, 2], [2, 3, 0]])
history = model.fit(data, [rng.rand(4), rng.rand(4, 3, 2)], epochs=2, verbose=0, shuffle=False)
probe.value("own layer and optimizer", [pool.shape_given, numbers(history), K.eval(model.optimizer.iterations)])
lines = []
model.summary(print_fn=lines.append)
probe.value("summary", "\n".join(lines))

for shape in [(8, 4, 2, 2), (8, 16)]:
    model = Sequential([BatchNormalization(input_shape=shape[1:])])
    model.compile("sgd", "mse")
    model.fit(images.reshape(shape), images.reshape(shape), batch_size=3, verbose=0, shuffle=False)
    probe.value("moving averages", model.get_weights()[2:])
