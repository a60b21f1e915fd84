"""FOLDER [RANK:STEP]: trains on each rank's share of fixed batches, and saves the variables. That rank is killed."""

import os
import signal
import sys

import horovod.tensorflow as hvd
import numpy as np
import tensorflow as tf

STEPS, BATCH = 12, 8

folder, victim = sys.argv[1], sys.argv[2:]
hvd.init()
random = np.random.RandomState(0)
all_words, all_labels = random.randint(20, size=(STEPS, BATCH, 3)), random.randint(4, size=(STEPS, BATCH))

step = tf.train.get_or_create_global_step()
words, labels = (tf.constant(each[:, hvd.rank() :: hvd.size()])[step] for each in (all_words, all_labels))
start = tf.random_normal_initializer(seed=1 + hvd.rank())  # Only the broadcast makes the ranks agree.
vectors = tf.nn.embedding_lookup(tf.get_variable("table", [20, 5], initializer=start), words)
hidden = tf.layers.dense(tf.reduce_mean(vectors, 1), 6, tf.tanh, kernel_initializer=start)
loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.layers.dense(hidden, 4, kernel_initializer=start))
optimizer = tf.train.MomentumOptimizer(0.1, 0.9)
train = (hvd.DistributedOptimizer(optimizer) if hvd.size() > 1 else optimizer).minimize(loss, step)
variables = {variable.op.name: variable for variable in tf.global_variables()}

with tf.train.MonitoredTrainingSession(
    checkpoint_dir=folder if hvd.rank() == 0 else None,
    save_checkpoint_steps=4,
    hooks=[hvd.BroadcastGlobalVariablesHook(0)],
) as session:
    first = session.run(step)
    for number in range(first, STEPS):
        if victim == [f"{hvd.rank()}:{number}"]:
            os.kill(os.getpid(), signal.SIGKILL)
        session.run(train)
    np.savez(f"{folder}/rank{hvd.rank()}", first_step=first, local_size=hvd.local_size(), **session.run(variables))
