import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(__file__).with_name("fork_program.py")
CASES = [
    "busy_threads",
    "pool_of_workers",
    "datasets",
    "queues",
    "open_files",
    "fork_as_runners_start",
    "children_that_write",
    "save_under_way",
    "thread_stuck_in_an_op",
    "fork_inside_a_pipeline",
]


@pytest.mark.parametrize("case", CASES)
def test_a_child_works_or_says_why_not(case, tmp_path):
    command = [sys.executable, "-W", "ignore:This process:DeprecationWarning", PROGRAM, case]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False)
    assert (done.returncode, done.stderr) == (0, "")
