"""Prints the parameters of the main functions and classes of the TensorFlow that runs it. signatures.txt is 1.14's.

Runs on Python 3.6.
"""

import functools
import inspect

import tensorflow as tf

NAMESPACES = (
    "tf tf.data tf.data.Dataset tf.estimator tf.feature_column tf.image tf.io tf.layers tf.linalg tf.losses tf.math "
    "tf.metrics tf.nn tf.nn.rnn_cell tf.random tf.signal tf.sparse tf.strings tf.summary tf.train tf.train.Optimizer "
    "tf.train.Saver tf.train.Supervisor tf.Graph tf.Session tf.TensorArray tf.Variable tf.contrib.framework "
    "tf.contrib.layers tf.contrib.legacy_seq2seq tf.contrib.losses tf.contrib.rnn tf.contrib.seq2seq"
)


def find(path):
    return functools.reduce(lambda owner, name: getattr(owner, name, None), path.split(".")[1:], tf)


def parameters_of(value):
    """Returns the parameters that a caller fills, or None if there is no signature."""
    has_init = inspect.isclass(value) and value.__init__ is not object.__init__
    try:
        parameters = list(inspect.signature(value.__init__ if has_init else value).parameters.values())
    except (TypeError, ValueError):
        return None
    return parameters[1:] if parameters and parameters[0].name in ("self", "cls") else parameters


def main():
    seen = []
    for namespace in NAMESPACES.split():
        for path in (f"{namespace}.{name}" for name in dir(find(namespace)) if not name.startswith("_")):
            value = find(path)
            named = [each for each in parameters_of(value) or [] if each.kind is each.POSITIONAL_OR_KEYWORD]
            if named and not any(value is earlier for earlier in seen):
                seen.append(value)
                print(path, *(each.name for each in named))


if __name__ == "__main__":
    main()
