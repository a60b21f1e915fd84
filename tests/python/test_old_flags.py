"""tf.flags as it was before TensorFlow 1.5, and tf.test.main. Flags are global, so each program is a new process."""

import subprocess
import sys
import textwrap


def run(source, *arguments):
    command = [sys.executable, "-m", "graphmill", "run", "-c", textwrap.dedent(source), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def test_a_program_takes_names_that_absl_has():
    source = """
        import tensorflow as tf
        tf.flags.DEFINE_string("log_dir", "logs", "Where.")
        tf.flags.DEFINE_integer("verbosity", 7, "How much.")
        tf.flags.DEFINE_string("profile_file", "people.csv", "Who.")
        try:
            tf.flags.DEFINE_string("log_dir", "again", "Where.")
        except tf.flags.DuplicateFlagError:
            print("twice")
        import absl.logging
        tf.app.run(lambda argv: print(tf.flags.FLAGS.log_dir, tf.flags.FLAGS.verbosity, argv[1:]))
    """
    process = run(source, "--log_dir=out", "rest")
    assert (process.stdout, process.returncode) == ("twice\nout 7 ['rest']\n", 0), process.stderr


def test_flags_are_a_dict_of_values_and_take_any_default():
    source = """
        import tensorflow as tf
        FLAGS = tf.flags.FLAGS
        tf.flags.DEFINE_integer("train_size", float("inf"), "How many.")
        tf.flags.DEFINE_integer("batch-size", 1, "How many at once.")
        print(FLAGS.__parsed, FLAGS._parse_flags(), FLAGS.__parsed)
        FLAGS.added = [FLAGS.batch_size]
        print(sorted(FLAGS.__flags.items()), FLAGS.__dict__["__flags"] == FLAGS.__flags)
    """
    process = run(source, "--batch-size", "8", "--other")
    values = "[('added', [8]), ('batch_size', 8), ('train_size', inf)]"
    assert process.stdout == f"False ['--other'] True\n{values} True\n", process.stderr


def test_a_flag_object_in_the_place_of_its_value_is_explained():
    source = """
        import json, tensorflow as tf
        tf.flags.DEFINE_integer("steps", 3, "How many.")
        print(tf.flags.FLAGS.__flags["steps"].value, tf.flags.FLAGS.flag_values_dict()["steps"])
        json.dumps(tf.flags.FLAGS.__flags["steps"])
    """
    process = run(source)
    assert process.stdout == "3 3\n"
    assert process.stderr.endswith("write FLAGS.flag_values_dict() there.\n")


def test_main_runs_tests_or_benchmarks():
    source = """
        import tensorflow as tf
        class Case(tf.test.TestCase):
            def test_wrong(self):
                self.assertAllLess(tf.constant([1, 5]), 3)
        class Speed(tf.test.Benchmark):
            def benchmark_one(self):
                self.report_benchmark(iters=2, extras={"rows": 3})
            def benchmark_other(self):
                print("not chosen")
        tf.test.main()
    """
    process = run(source)
    assert process.returncode == 1
    assert "1 of 2 elements are not less than 3. The one at [1] is 5." in process.stderr
    assert run(source, "--benchmarks=one").stdout == "Benchmark [Speed.benchmark_one] iters: 2, rows: 3\n"
