import io

import numpy as np
import pytest

import graphmill.v1 as tf


@pytest.fixture
def debug(monkeypatch, capsys):
    """Counts down from 3 and takes the logarithm in five runs, under these commands. Returns what is printed."""

    def run_under(*commands):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{command}\n" for command in commands)))
        with tf.Graph().as_default():
            count, step = tf.Variable(3.0), tf.placeholder(tf.float32, name="step")
            logarithm = tf.log(tf.identity(count.assign_sub(step), name="left"), name="log")
            looped = tf.while_loop(lambda x: x < 2, lambda x: x + 1, [tf.constant(0)])
            result = tf.cond(looped > 1, lambda: logarithm + 0.0, lambda: -logarithm)
            session = tf.Session()
            session.run(count.initializer)
            with tf.python.debug.LocalCLIDebugWrapperSession(session) as wrapper:
                wrapper.add_tensor_filter("one", lambda datum, value: datum.node_name == "left" and value == 1)
                values = [result.eval({step: 1}) for _ in range(5)]
        np.testing.assert_allclose(values, [np.log(2), 0, -np.inf, np.nan, np.nan], rtol=1e-6)
        return capsys.readouterr().out

    return run_under


def test_it_runs_until_a_filter_matches(debug):
    printed = debug("run -f has_inf_or_nan", "lt -f has_inf_or_nan", "pt left", "ni log:0")
    assert "Stopped after run 3: has_inf_or_nan holds first for log:0." in printed
    assert "tfdbg> log:0  Log  float32[]\ncond/Merge:0  Merge  float32[]\ntfdbg> 0.0\ntfdbg> Log(left:0)" in printed
    assert printed.count("Stopped after") == 1


def test_it_counts_runs_and_takes_the_programs_filters(debug):
    printed = debug("run -f one", "run -t 2", "lt -n ^st", "run")
    assert [line.split()[4].strip(":,") for line in printed.splitlines() if "Stopped after" in line] == ["2", "4", "5"]
    assert "tfdbg> step:0  Placeholder  float32[]\ntfdbg> " in printed


def test_a_mistyped_command_loses_nothing(debug):
    printed = debug("run -f nothing", "run", "pt nothing", "lt -n (")
    assert "one of ['has_inf_or_nan', 'one']" in printed
    assert "no tensor 'nothing'" in printed
    assert "not a regular expression" in printed
    with pytest.raises(SystemExit):
        debug("exit")


def test_the_hook_stops_a_monitored_session(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("run -f has_inf_or_nan\npt log\n"))
    logarithm = tf.log(tf.identity(tf.Variable(2.0).assign_sub(1.0)), name="log")
    with tf.train.MonitoredSession(hooks=[tf.python.debug.LocalCLIDebugHook()]) as session:
        assert [session.run(logarithm) for _ in range(2)] == [0, -np.inf]
    assert "Stopped after run 2: has_inf_or_nan holds first for log:0.\ntfdbg> -inf" in capsys.readouterr().out
