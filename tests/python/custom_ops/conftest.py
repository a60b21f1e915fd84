import subprocess

import pytest

import graphmill.v1 as tf


@pytest.fixture(scope="session")
def compile_library(tmp_path_factory):
    def compile_source(source, *flags):
        library = tmp_path_factory.mktemp("ops") / f"{source.stem}.so"
        command = ["g++", "-shared", "-fPIC", f"-I{tf.sysconfig.get_include()}", source, "-o", library, *flags]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        assert process.returncode == 0, process.stderr
        return library

    return compile_source
