"""What the training helpers do when something goes wrong."""

import pytest

import graphmill.v1 as tf


def test_a_preempted_session_starts_again():
    step, failures = tf.train.get_or_create_global_step(), [tf.errors.AbortedError(None, None, "preempted")]
    count = step.assign_add(1)

    class Preempt(tf.train.SessionRunHook):
        def after_run(self, run_context, run_values):
            if failures and run_context.session.run(step) == 2:
                raise failures.pop()

    with tf.train.MonitoredSession(hooks=[Preempt()]) as session:
        assert [session.run(count) for _ in range(3)] == [1, 1, 2]


def broken_input():
    return tf.WholeFileReader().read(tf.train.string_input_producer(["no such file"])).value


def test_a_monitored_session_raises_a_runners_error_rather_than_ending_quietly():
    batch = tf.train.batch([broken_input()], 2)
    with pytest.raises(tf.errors.NotFoundError, match="no such file"), tf.train.MonitoredSession() as session:
        session.run(batch)


def test_a_supervisor_raises_a_runners_error_and_closes_its_session():
    batch = tf.train.batch([broken_input()], 2)
    with pytest.raises(tf.errors.NotFoundError, match="no such file"), tf.train.Supervisor().managed_session() as sess:
        sess.run(batch)
    with pytest.raises(RuntimeError, match="closed Session"):
        sess.run(batch)


def test_a_supervisors_threads_save_and_summarise(tmp_path):
    tf.summary.scalar("step", tf.train.get_or_create_global_step())
    supervisor = tf.train.Supervisor(logdir=tmp_path, save_model_secs=0.01, save_summaries_secs=0.01)

    def tags():
        supervisor.summary_writer.flush()
        events = [event for path in tmp_path.glob("events*") for event in tf.train.summary_iterator(str(path))]
        return {value.tag for event in events for value in event.summary.value}

    with supervisor.managed_session():
        while not supervisor.should_stop() and not (len(tags()) == 2 and (tmp_path / "checkpoint").exists()):
            supervisor.coord.wait_for_stop(0.01)
        assert tags() == {"step", "global_step/sec"}
    assert tf.train.latest_checkpoint(str(tmp_path)).endswith("model.ckpt-0")


def test_a_worker_without_a_chief_says_why_it_waited():
    tf.Variable(1, name="weight")
    with pytest.raises(tf.errors.DeadlineExceededError, match=r"weight.*is_chief=True"):
        tf.train.MonitoredTrainingSession(is_chief=False, max_wait_secs=0)


def test_an_imported_pipeline_runs():
    tf.identity(tf.train.batch([tf.train.range_input_producer(4, 1, shuffle=False).dequeue()], 3), name="out")
    meta_graph = tf.train.export_meta_graph()
    with tf.Graph().as_default():
        tf.train.import_meta_graph(meta_graph, import_scope="copy")
        with tf.train.MonitoredSession() as session:
            batches = [session.run("copy/out:0").tolist()]
            batches.append(session.run("copy/out:0"))
    assert batches == [[0, 1, 2]]
