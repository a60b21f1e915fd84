import os
import signal
import subprocess
import sys
import textwrap

import pytest

import graphmill
from graphmill import _core

GRAPHMILL = [sys.executable, "-m", "graphmill"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRAPHMILL_TRACEBACK", raising=False)
    monkeypatch.delenv("GRAPHMILL_OPTIMIZE", raising=False)


def write(path, source):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as file:
        file.write(source if isinstance(source, bytes) else textwrap.dedent(source).encode())
    return path


def call(*command):
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)


def run(source, *arguments, options=()):
    return call(*GRAPHMILL, "run", *options, write("script.py", source), *arguments)


def output_of(process):
    assert process.returncode == 0, process.stderr
    return process.stdout


def prepend_to_python_path(monkeypatch, folder):
    monkeypatch.setenv("PYTHONPATH", os.path.abspath(folder), prepend=os.pathsep)


def test_version_and_help():
    assert output_of(call(*GRAPHMILL, "--version")) == f"graphmill {graphmill.__version__}\n"
    assert "run a script" in output_of(call(*GRAPHMILL, "--help"))
    assert "--no-optimize" in output_of(call(*GRAPHMILL, "run", "--help"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "command"),
        (["train.py"], "invalid choice"),
        (["run"], "name a script"),
        (["run", "--fast", "x.py"], "--fast"),
        (["run", "--stric", "x.py"], "unrecognized arguments: --stric"),
        (["run", "absent.py"], "absent.py"),
    ],
)
def test_bad_usage(arguments, message):
    process = call(*GRAPHMILL, *arguments)
    assert process.returncode == 2
    assert message in process.stderr


@pytest.mark.parametrize("program", [["my work/job.py"], ["-m", "package"], ["package"]])
def test_a_program_sees_what_python_shows_it(program):
    source = """
        import atexit, sys
        atexit.register(print, "at exit")
        print(__name__, __file__, __package__, sys.argv, sys.path, sorted(globals()))
        sys.exit(7)
    """
    write("my work/job.py", source)
    write("package/__main__.py", source)
    arguments = [*program, "--help", "--no-optimize", "-m", "--", "two words", ""]
    ours, pythons = call(*GRAPHMILL, "run", *arguments), call(sys.executable, *arguments)
    assert ours.returncode == 7
    assert (ours.stdout, ours.stderr) == (pythons.stdout, pythons.stderr)


@pytest.mark.parametrize(
    "source",
    [b"\xef\xbb\xbfprint(ord('\xc3\xa9'))\r\n", b"# coding: latin-1\r\nprint(ord('\xe9'))"],
    ids=["bom", "latin-1"],
)
def test_source_encodings(source):
    assert output_of(run(source)) == "233\n"


def test_no_optimize_reaches_the_program():
    source = "import os; print(os.environ.get('GRAPHMILL_OPTIMIZE'))"
    assert output_of(run(source)) == "None\n"
    assert output_of(run(source, options=["--no-optimize"])) == "0\n"


def test_an_unknown_instruction_set_is_refused_with_the_known_ones(monkeypatch):
    monkeypatch.setenv("GRAPHMILL_INSTRUCTION_SET", "MMX")
    known = ", ".join(_core.instruction_sets())
    assert f"no instruction set named 'MMX'. It has {known}." in run("import tensorflow").stderr


def test_ctrl_c_raises_keyboard_interrupt():
    write("script.py", "import time\nprint('ready', flush=True)\ntime.sleep(60)")
    with subprocess.Popen([*GRAPHMILL, "run", "script.py"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.stderr.read()
    assert process.returncode == -signal.SIGINT


def test_every_import_form_gives_one_module():
    source = """
        import importlib.util, sys
        assert importlib.util.find_spec("tensorflow") and "numpy" not in sys.modules
        import tensorflow.compat.v1 as a
        import tensorflow as b
        from tensorflow.compat import v1 as c
        import tensorflow.compat.v1.logging as logs
        import tensorflow.app.flags
        from tensorflow.nest import flatten
        from tensorflow.compat.v1.app.flags import FLAGS
        from tensorflow.version import *
        import graphmill.v1, graphmill.v1.nest
        assert a is b is c is graphmill.v1 is b.compat.v1.compat.v1
        assert logs is b.logging and flatten is b.nest.flatten and FLAGS is b.flags.FLAGS
        assert importlib.util.find_spec("tensorflow") and importlib.util.find_spec("tensorflow.nest")
        assert b.__spec__.name == "graphmill.v1"
        print(b.__version__, VERSION)
    """
    assert output_of(run(source)) == "1.15.5 1.15.5\n"


@pytest.mark.parametrize("name", ["tensorflow.no_such_thing", "tensorflow._exports", "tensorflow.TensorShape"])
def test_a_missing_module_says_so(name):
    assert f"No module named '{name}': graphmill does not support it" in run(f"import {name}").stderr


def test_it_wins_over_an_installed_tensorflow(monkeypatch):
    write("installed/tensorflow/__init__.py", "__version__ = '2.19.0'")
    prepend_to_python_path(monkeypatch, "installed")
    assert output_of(run("import tensorflow as tf; print(tf.__version__)")) == "1.15.5\n"
    late = call(sys.executable, "-c", "import tensorflow, graphmill; graphmill.install()")
    assert "must come before the first `import tensorflow`" in late.stderr


def test_the_users_own_sitecustomize_still_runs(monkeypatch):
    write("site/sitecustomize.py", "GREETING = 'hello'")
    prepend_to_python_path(monkeypatch, "site")
    assert output_of(run("import sitecustomize, tensorflow; print(sitecustomize.GREETING)")) == "hello\n"


def test_child_processes_find_tensorflow():
    source = """
        import multiprocessing, subprocess, sys
        import tensorflow as tf

        class Job:
            size = 3

        def work(job):
            with tf.Graph().as_default(), tf.Session() as session:
                return session.run(tf.constant(job.size))

        if __name__ == "__main__":
            for method in ["fork", "spawn"]:
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.apply(work, [Job()]), flush=True)
            subprocess.run([sys.executable, "-c", "import tensorflow as tf; print(tf.VERSION)"], check=True)
    """
    assert output_of(run(source)) == "3\n3\n1.15.5\n"


def test_install_is_light_and_can_be_repeated():
    source = """
        import os, subprocess, sys
        import graphmill
        graphmill.install()
        before = list(sys.meta_path), os.environ["PYTHONPATH"]
        graphmill.install()
        assert (sys.meta_path, os.environ["PYTHONPATH"]) == before
        assert "numpy" not in sys.modules
        import tensorflow
        assert not {"google.protobuf", "absl", "scipy", "pprint", "graphmill.v1._logging"} & set(sys.modules)
        subprocess.run([sys.executable, "-c", "import tensorflow as tf; print(tf.VERSION)"], check=True)
    """
    assert output_of(call(sys.executable, write("script.py", source))) == "1.15.5\n"


def test_tracebacks_leave_out_our_frames(monkeypatch):
    source = """
        import threading
        import tensorflow as tf

        def build():
            try:
                tf.nest.map_structure(lambda size: tf.TensorShape([size]), [-1])
            except ValueError as error:
                raise RuntimeError("no shape") from error

        thread = threading.Thread(target=build)
        thread.start()
        thread.join()
        build()
    """
    package_folder = os.path.dirname(graphmill.__file__)
    process = run(source)
    assert process.returncode == 1
    assert process.stderr.count("in <lambda>") == process.stderr.count("RuntimeError: no shape") == 2
    assert package_folder not in process.stderr
    monkeypatch.setenv("GRAPHMILL_TRACEBACK", "full")
    assert package_folder in run(source).stderr


FLAGS_PROGRAM = """
    import tensorflow as tf
    tf.app.flags.DEFINE_integer("steps", 1, "How long to train.")
    tf.flags.DEFINE_string(flag_name="model", default_value="mlp", docstring="Which model.")
    tf.flags.DEFINE_list("sizes", [], "Layer sizes.")
    FLAGS = tf.flags.FLAGS

    def main(argv):
        print(FLAGS.steps, FLAGS.model, FLAGS.sizes, argv[1:])
        return 3
"""


def test_app_run_parses_known_flags_and_exits_with_the_result():
    process = run(FLAGS_PROGRAM + "\n    tf.app.run()", "--steps=5", "--other=1", "--sizes", "2,3", "data")
    assert (process.returncode, process.stdout) == (3, "5 mlp ['2', '3'] ['--other=1', 'data']\n")


def test_app_run_explains_its_flags():
    assert "Which model." in run(FLAGS_PROGRAM + "\n    tf.app.run()", "--help").stdout
    process = run(FLAGS_PROGRAM + "\n    tf.app.run()", "--steps=many")
    assert process.returncode == 1
    assert "--steps=many" in process.stderr
    assert "Traceback" not in process.stderr


def test_reading_a_flag_parses_the_command_line():
    ending = """
    print(FLAGS.is_parsed(), FLAGS.steps, FLAGS.is_parsed())
    FLAGS.model = "cnn"
    print(FLAGS["model"].value, FLAGS.__flags["steps"].value, "sizes" in FLAGS, FLAGS.flag_values_dict()["model"])
    """
    process = run(FLAGS_PROGRAM + ending, "--steps", "4", "-f", "kernel.json")
    assert output_of(process) == "False 4 True\ncnn 4 True cnn\n"


def test_logging_writes_to_stderr_at_the_chosen_verbosity():
    source = """
        import tensorflow as tf
        tf.logging.info("hidden")
        tf.logging.warn("100%")
        tf.logging.set_verbosity(tf.logging.INFO)
        tf.logging.info("step %d", 3)
    """
    assert run(source).stderr == "WARNING:tensorflow:100%\nINFO:tensorflow:step 3\n"


def test_asking_for_a_gpu_that_is_not_there_stops_before_the_program():
    command = [sys.executable, "-m", "graphmill", "run", "--device", "gpu", "-c", "print('ran')"]
    done = subprocess.run(command, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("graphmill: Cannot use a GPU: NVIDIA's driver ")
    assert "Without --device gpu" in done.stderr
