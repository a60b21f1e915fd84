"""Runs every program under programs/ and compares its reports with those recorded from TensorFlow."""

import os
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from check import attempt, find_programs

PROGRAMS = Path(__file__).resolve().parent / "programs"
COMMAND = [sys.executable, "-m", "graphmill", "run"]

# The programs that make a mistake on purpose, with the number of TrapWarnings that each prints. No other may print one.
# Those in traps/ catch their own.
DELIBERATE_TRAPS = {
    "core/grouped_updates.py": 1,
    "core/names_and_scopes.py": 1,
    "flow/assign_in_loop.py": 1,
    "flow/minimize_in_loop_outer_loss.py": 1,
    "flow/normal_fit_in_loop.py": 2,
    "flow/py_func_gradient.py": 1,
    "tasks/dataset_in_while_loop.py": 1,
}


def verdict_on(program):
    traps = DELIBERATE_TRAPS.get(program.relative_to(PROGRAMS).as_posix(), 0)
    return attempt(COMMAND, program, timeout=120, traps=traps)


@pytest.fixture(scope="module")
def verdicts(request):
    """Starts all the selected programs, two at a time, ahead of the tests that wait for them."""
    selected = [item.callspec.params["program"] for item in request.session.items if item.module is request.module]
    pool = ThreadPoolExecutor(2)
    with pytest.MonkeyPatch.context() as patch:
        # A program may call the `graphmill` command, and the environment need not be activated.
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield {program: pool.submit(verdict_on, program) for program in selected}
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("program", find_programs([PROGRAMS]), ids=lambda path: str(path.relative_to(PROGRAMS)))
def test_program(program, verdicts):
    failure = verdicts[program].result()
    assert failure is None, failure
