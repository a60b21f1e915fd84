"""Installs libtensorflow into a temporary prefix, and builds and runs tests/c against it under AddressSanitizer."""

import ctypes
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import graphmill.v1 as tf

ROOT = Path(__file__).resolve().parents[2]
UNIMPLEMENTED_HEADERS = ["eager/c_api.h", "tf_server.h"]


def run(*command, **environment):
    env = {**os.environ, "LD_PRELOAD": "", **environment}  # These programs bring their own sanitizer.
    process = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300, check=False)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def symbols(binary, which):
    return set(run("nm", "--dynamic", "--format=just-symbols", which, binary).split())


def declarations(prefix, patterns):
    """Maps each function of these headers to its parameters."""
    headers = [header for pattern in patterns for header in (prefix / "include/tensorflow/c").glob(pattern)]
    source = re.sub(r"//.*", "", "".join(header.read_text() for header in headers))
    source = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"*\1", source)  # A callback's own parameters are not the function's.
    return {name: parameters.split(",") for name, parameters in re.findall(r"\b(TFE?_\w+)\(([^;]*)\);", source)}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    installed = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", ROOT / "build", "--component", "c", "--prefix", installed)
    return installed.rename(installed.with_name("moved_c"))


@pytest.fixture(scope="module")
def library(prefix):
    (path,) = prefix.rglob("libtensorflow.so.1")
    return path


def compile_c(sources, library, path):
    found = run("pkg-config", "--cflags", "--libs", "tensorflow", PKG_CONFIG_PATH=str(library.parent / "pkgconfig"))
    language = ["-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror"]
    run(
        "cc",
        *language,
        "-g",
        "-fsanitize=address",
        *sources,
        *found.split(),
        f"-Wl,-rpath,{library.parent}",
        "-o",
        path,
    )
    return path


@pytest.fixture(scope="module")
def program(library, tmp_path_factory):
    return compile_c((ROOT / "tests/c").glob("*.c"), library, tmp_path_factory.mktemp("c") / "exercise")


@pytest.fixture
def saved_model(tmp_path):
    vocabulary = tmp_path / "words.txt"
    vocabulary.write_text("zero\none\ntwo\n")
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.placeholder(tf.float32, name="x")
        two = tf.contrib.lookup.index_table_from_file(str(vocabulary)).lookup(tf.constant("two"))
        y = tf.multiply(x * tf.Variable(1.5), tf.cast(two, tf.float32), name="y")
        session.run(tf.global_variables_initializer())
        folder = str(tmp_path / "model")
        tf.saved_model.simple_save(session, folder, {"x": x}, {"y": y}, legacy_init_op=tf.tables_initializer())
    vocabulary.unlink()
    return folder


def test_a_c_program_uses_the_api_with_no_fault_and_no_leak(program, saved_model, tmp_path):
    ops = tmp_path / "halve.so"
    run("c++", "-shared", "-fPIC", *tf.sysconfig.get_compile_flags(), ROOT / "tests/c/halve_op.cc", "-o", ops)
    run(program, saved_model, ops, ASAN_OPTIONS="detect_leaks=1")


def test_no_function_crashes_on_nulls(prefix, library, tmp_path):
    def null_for(parameter):
        by_value = re.match(r"\s*(TF_Input|TF_Output) ", parameter)
        return f"({by_value[1]}){{0}}" if by_value else "0"

    calls = [
        f"{name}({'' if parameters == ['void'] else ', '.join(map(null_for, parameters))});"
        for name, parameters in declarations(prefix, ["**/*.h"]).items()
    ]
    source = tmp_path / "nulls.c"
    source.write_text("\n".join(['#include "tensorflow/c/eager/c_api.h"', "int main(void) {", *calls, "}"]))
    run(compile_c([source], library, tmp_path / "nulls"), ASAN_OPTIONS="detect_leaks=0")


def test_the_library_exports_what_the_headers_declare_and_nothing_else(prefix, library):
    assert symbols(library, "--defined-only") == set(declarations(prefix, ["**/*.h"]))
    assert "[libtensorflow.so.1]" in run("readelf", "--dynamic", library)


def test_the_c_program_calls_every_function(prefix, library, program):
    uncalled = symbols(library, "--defined-only") - symbols(program, "--undefined-only")
    assert uncalled == set(declarations(prefix, UNIMPLEMENTED_HEADERS))


def test_eager_execution_and_servers_are_unimplemented(prefix):
    api = ctypes.CDLL(str(ROOT / "build/libtensorflow.so.1"))  # It shares this process's libgraphmill.
    api.TF_NewStatus.restype = ctypes.c_void_p
    api.TF_Version.restype = ctypes.c_char_p
    assert api.TF_Version().decode() == tf.VERSION
    status = ctypes.c_void_p(api.TF_NewStatus())
    for name, parameters in declarations(prefix, UNIMPLEMENTED_HEADERS).items():
        api.TF_SetStatus(status, 0, b"")
        arguments = [status if "TF_Status" in parameter else None for parameter in parameters]
        getattr(api, name)(*arguments)
        assert api.TF_GetCode(status) == (tf.errors.UNIMPLEMENTED if status in arguments else 0), name
    api.TF_DeleteStatus(status)


@pytest.mark.skipif(not shutil.which("julia"), reason="needs Julia")
def test_the_julia_example_learns(library):
    printed = run("julia", ROOT / "examples/julia/softmax.jl", LIBTENSORFLOW=str(library))
    losses = [float(loss) for loss in re.findall(r"loss ([\d.]+)", printed)]
    assert losses[0] == pytest.approx(1.0986, abs=1e-4)  # log(3), since the weights start at zero.
    assert losses == sorted(losses, reverse=True)
    assert float(re.findall(r"accuracy ([\d.]+)", printed)[-1]) > 0.9
