"""What a test may ask about where it runs, and tf.test.main. Programs that are not tests ask too."""

from __future__ import annotations

import atexit
import functools
import os
import shutil
import sys
import tempfile

from graphmill import _gpus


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
    """Returns whether sessions run on a GPU, of at least this (major, minor) compute capability."""
    gpu = _gpus.gpu_for(None)
    return gpu is not None and divmod(gpu.capability, 10) >= tuple(min_cuda_compute_capability or ())


def gpu_device_name() -> str:
    """Returns the name of the GPU that sessions run on, or the empty string."""
    return "/device:GPU:0" if is_gpu_available() else ""


def is_built_with_gpu_support() -> bool:
    """Returns whether this process may use a GPU, since programs choose their layouts and devices by the answer."""
    return _gpus.is_wanted()


def is_built_with_rocm() -> bool:
    """Returns False: the only GPUs that graphmill uses are NVIDIA's."""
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
