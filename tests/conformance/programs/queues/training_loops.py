"""MonitoredSession with its hooks, Supervisor, and slim's and contrib's loops: what they run, save and resume."""
import glob
import os

import tensorflow as tf

import probe

slim = tf.contrib.slim


def model():
    tf.reset_default_graph()
    step = tf.train.get_or_create_global_step()
    weight = tf.get_variable("weight", initializer=8.0)
    loss = tf.square(weight)
    tf.summary.scalar("loss", loss)
    return step, weight, slim.learning.create_train_op(loss, tf.train.GradientDescentOptimizer(0.25))


def steps_of(directory, tag):
    events = [e for path in glob.glob(directory + "/events*") for e in tf.train.summary_iterator(path)]
    return sorted(event.step for event in events if any(value.tag == tag for value in event.summary.value))


def checkpoints(directory):
    return [os.path.basename(path) for path in tf.train.get_checkpoint_state(directory).all_model_checkpoint_paths]


class Recorder(tf.train.SessionRunHook, tf.train.CheckpointSaverListener):
    def __init__(self, fetch=None):
        self.fetch, self.calls = fetch, []

    def begin(self):
        self.calls.append("begin")

    def after_create_session(self, session, coord):
        self.calls.append("created")

    def before_run(self, context):
        return tf.train.SessionRunArgs(self.fetch)

    def after_run(self, context, values):
        self.calls.append(values.results)

    def after_save(self, session, step):
        self.calls.append(int(step))
        return step >= 4

    def end(self, session, step=None):
        self.calls.append("end")


for attempt in ("first", "resumed"):
    step, weight, train = model()
    final = tf.train.FinalOpsHook([step, weight])
    hooks = [tf.train.StopAtStepHook(num_steps=5), final]
    with tf.train.MonitoredTrainingSession(
        checkpoint_dir="monitored", hooks=hooks, save_checkpoint_steps=3, save_summaries_steps=2
    ) as sess:
        probe.value(attempt + " finalized", sess.graph.finalized)
        while not sess.should_stop():
            sess.run(train)
        probe.raises(attempt + " after the stop", lambda: sess.run(train))
    probe.value(attempt, [final.final_ops_values, checkpoints("monitored"), steps_of("monitored", "loss")])
probe.value(
    "afterwards", [tf.get_default_graph().finalized, sess.should_stop(), os.path.exists("monitored/graph.pbtxt")]
)

step, weight, train = model()
listener = Recorder()
saving = tf.train.CheckpointSaverHook("listened", save_steps=2, saver=tf.train.Saver(), listeners=[listener])
scaffold = tf.train.Scaffold(init_fn=lambda scaffold, session: weight.load(16.0, session))
with tf.train.SingularMonitoredSession([saving], scaffold) as sess:
    while not sess.should_stop():
        sess.run(train)
    probe.value("stopped by a listener", sess.raw_session().run(weight))
probe.value("listener", listener.calls)

tf.reset_default_graph()
fed, logged = tf.placeholder(tf.float32, [], name="fed"), []
number = tf.train.range_input_producer(3, num_epochs=1, shuffle=False).dequeue()
recorder = Recorder({"twice": 2 * fed})
logging = tf.train.LoggingTensorHook(["fed"], every_n_iter=2, formatter=lambda values: logged.append(values) or "")
with tf.train.MonitoredSession(hooks=[recorder, logging, tf.train.FeedFnHook(lambda: {fed: 1.5})]) as sess:
    probe.raises("fed twice", lambda: sess.run(fed, {fed: 1}))
    probe.value("inner session", type(sess._sess._sess._sess._sess).__name__)
    probe.value("step function", sess.run_step_fn(lambda step_context: step_context.run_with_hooks(number)))
    while not sess.should_stop():
        sess.run(number)
probe.value("until the input ends", [recorder.calls, logged])
with tf.train.MonitoredSession(hooks=[tf.train.NanTensorHook(fed)]) as sess:
    probe.raises("NaN", lambda: sess.run(fed, {fed: float("nan")}))
probe.raises("no global step", lambda: tf.train.MonitoredSession(hooks=[tf.train.StopAtStepHook(1)]))
tf.Variable(1, name="forgotten")
creator = tf.train.ChiefSessionCreator(
    tf.train.Scaffold(init_op=tf.no_op(), ready_op=tf.report_uninitialized_variables())
)
probe.raises("not ready", lambda: tf.train.MonitoredSession(creator))

for attempt in ("supervised", "supervised again"):
    step, weight, train = model()
    supervisor = tf.train.Supervisor(logdir="supervised", save_model_secs=0)
    with supervisor.managed_session() as sess:
        probe.value(attempt, [sess.run(train), sess.run(train), sess.run(step)])
        supervisor.saver.save(sess, supervisor.save_path, global_step=step)
    probe.value(attempt + " files", [checkpoints("supervised"), supervisor.should_stop()])
step, weight, train = model()
probe.raises("an error in the loop", lambda: tf.train.basic_train_loop(tf.train.Supervisor(), lambda sess: {}["key"]))

step, weight, train = model()
probe.value("slim", [slim.learning.train(train, "slim", number_of_steps=3), checkpoints("slim")[-1]])
step, weight, train = model()
probe.value("contrib", tf.contrib.training.train(train, "slim", hooks=[tf.train.StopAtStepHook(last_step=5)]))

step, weight, train = model()
total, add = tf.metrics.mean(weight)
final_ops = [total, tf.contrib.training.get_or_create_eval_step()]
latest = tf.train.latest_checkpoint("slim")
probe.value("evaluated", slim.evaluation.evaluate_once("", latest, "evaluated", 3, eval_op=add, final_op=final_ops))
probe.value("its summary", steps_of("evaluated", "loss"))
stop = [tf.contrib.training.StopAfterNEvalsHook(2)]
probe.value(
    "repeatedly",
    tf.contrib.training.evaluate_repeatedly(
        "slim", eval_ops={"add": add}, final_ops=final_ops, hooks=stop, eval_interval_secs=0, timeout=0
    ),
)
probe.value("no checkpoints", list(tf.contrib.training.checkpoints_iterator("nowhere", timeout=0)))
