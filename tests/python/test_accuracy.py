"""Holds the vectorised functions to the bounds in docs/accuracy.md, with the program that measured them."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from graphmill import _core
from graphmill._import_hook import install_in_this_process

ROOT = Path(__file__).resolve().parents[2]
ROW = re.compile(r"^\| `(\S+)` \| ([\d.]+) \| (\S+) \| \d+ \| ([\d.]+) \| \S+ \|$", re.MULTILINE)
ROWS = {name: tuple(map(float, rest)) for name, *rest in ROW.findall((ROOT / "docs/accuracy.md").read_text("utf-8"))}
STRIDE = 7 * 61 * 47  # These inputs are among those that were measured.
BASELINES = ("SCALAR", "EMU128", "SSE2")


@pytest.fixture(scope="module")
def program():
    install_in_this_process()
    yield runpy.run_path(str(ROOT / "benchmarks/accuracy.py"))
    _core.use_instruction_set("")


def test_the_page_has_every_function(program):
    assert list(ROWS) == list(program["FUNCTIONS"])


@pytest.mark.parametrize("name", ROWS)
def test_a_function_keeps_its_bound(program, name):
    vector_bound, worst_input, baseline_bound = ROWS[name]
    inputs = np.append(program["normal_floats"](0, 2**32, STRIDE), np.float32(worst_input))
    for instruction_set, (error, x) in program["Gauge"](name, _core.instruction_sets()).worst_of(inputs).items():
        if instruction_set in BASELINES:
            assert error <= baseline_bound, x
        else:
            assert vector_bound - 0.011 < error <= vector_bound, (instruction_set, x)


@pytest.mark.parametrize("name", ROWS)
def test_special_inputs_give_the_same_in_any_place_and_instruction_set(program, name):
    """The conformance program math/special_inputs.py compares them with TensorFlow's, one at a time."""
    special = np.float32([np.nan, np.inf, -np.inf, 0.0, -0.0] + ([] if name == "x**-0.75" else [1e-40, -1e-40]))
    gauge = program["Gauge"](name, _core.instruction_sets())
    texts = set()
    for instruction_set, session in gauge.sessions.items():
        _core.use_instruction_set(instruction_set)
        alone = [session.run(gauge.y, {gauge.x: [x]})[0] for x in special]
        for row in [alone, *session.run(gauge.y, {gauge.x: np.tile(special, 19)}).reshape(19, -1)]:
            texts.add(" ".join(f"{np.copysign(0, y) if abs(y) < 2.0**-126 else y:.5g}" for y in row))
    assert len(texts) == 1


def test_the_measure(program):
    results = np.float32([1 + 2**-22, 1, np.inf, 0, 0, np.nan, 1, np.nan])
    exact = np.float64([1, 1 - 2**-25, 1e300, 1e-40, 2**-100, np.nan, np.nan, 1])
    assert program["errors_in_ulps"](results, exact).tolist() == [2, 0.5, 0, 0, 2**23, 0, np.inf, np.inf]
