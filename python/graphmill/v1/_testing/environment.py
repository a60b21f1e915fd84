"""What a test may ask about where it runs, and tf.test.main. Programs that are not tests ask too."""

from __future__ import annotations

import atexit
import functools
import os
import shutil
import sys
import tempfile


@functools.cache
def get_temp_dir() -> str:
    """Returns a folder for this process's tests, which is removed when it exits."""
    folder = tempfile.mkdtemp(dir=os.environ.get("TEST_TMPDIR"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def test_src_dir_path(relative_path: str) -> str:
    """Returns the path of a file of TensorFlow's tree among the files that Bazel gives a test."""
    return os.path.join(os.environ["TEST_SRCDIR"], "org_tensorflow/tensorflow", relative_path)


def is_gpu_available(cuda_only: bool = False, min_cuda_compute_capability: tuple[int, int] | None = None) -> bool:
    """Returns False: graphs run on the processor."""
    return False


def gpu_device_name() -> str:
    """Returns the empty string, since there is no GPU to name."""
    return ""


def is_built_with_gpu_support() -> bool:
    """Returns False: graphs run on the processor."""
    return False


def main(argv: list[str] | None = None) -> None:
    """Runs the main module's tests and exits. With `--benchmarks=PATTERN` it runs the matching benchmarks instead."""
    from absl.testing import absltest

    from graphmill.v1._testing.benchmarks import run_benchmarks

    for argument in (argv or sys.argv)[1:]:
        option, _, pattern = argument.partition("=")
        if option in ("--benchmarks", "-benchmarks") and pattern:
            run_benchmarks(pattern)
            sys.exit(0)
    absltest.main(**({} if argv is None else {"argv": argv}))
