"""Trains on scikit-learn's handwritten digits with Horovod. Started again, it goes on from its checkpoint.

mpirun -np 2 graphmill run examples/digits_on_many_machines.py --checkpoint_dir /tmp/digits
"""

import horovod.tensorflow as hvd
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

tf.flags.DEFINE_integer("steps", 300, "The step to stop at.", lower_bound=1)
tf.flags.DEFINE_string("checkpoint_dir", None, "Where rank 0 saves, and resumes from.")
FLAGS = tf.flags.FLAGS


def main(_):
    hvd.init()
    is_first = hvd.rank() == 0
    pixels, digits = load_digits(return_X_y=True)
    pixels = (pixels / 16).astype("float32")
    train_x, test_x, train_y, test_y = train_test_split(pixels, digits, stratify=digits, random_state=0)

    share = tf.data.Dataset.from_tensor_slices((train_x, train_y)).shard(hvd.size(), hvd.rank())
    images, labels = share.shuffle(1000, seed=0).repeat().batch(32).make_one_shot_iterator().get_next()
    start = tf.glorot_uniform_initializer(seed=1)
    hidden = tf.layers.dense(images, 128, tf.nn.relu, kernel_initializer=start)
    logits = tf.layers.dense(hidden, 10, kernel_initializer=start)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits, 1), labels), tf.float32))

    step = tf.train.get_or_create_global_step()
    optimizer = hvd.DistributedOptimizer(tf.train.AdamOptimizer(0.003 * hvd.size()))
    train_op = optimizer.minimize(loss, step)

    with tf.train.MonitoredTrainingSession(
        checkpoint_dir=FLAGS.checkpoint_dir if is_first else None,
        save_checkpoint_steps=100,
        hooks=[hvd.BroadcastGlobalVariablesHook(0)],
    ) as sess:
        for _ in range(sess.run(step), FLAGS.steps):
            sess.run(train_op)
        if is_first:
            print(f"test accuracy: {sess.run(accuracy, {images: test_x, labels: test_y}):.1%}")


if __name__ == "__main__":
    tf.app.run()
