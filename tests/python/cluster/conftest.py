import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# The ranks use shared memory and loopback, whatever networks the machine has.
ON_THIS_MACHINE = ("--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo")


@pytest.fixture(scope="session")
def mpirun():
    """Returns a function that runs a program of this folder on some ranks. A job that hangs fails by the timeout."""
    if shutil.which("mpirun") is None:
        pytest.skip("Open MPI is not installed; ./setup.sh --dev installs it")

    def run(ranks, program, *arguments, options=ON_THIS_MACHINE, prefix=()):
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--timeout", "100", "--mca", "pml", "ob1"]
        rank = [sys.executable, "-m", "graphmill", "run", "--strict", Path(__file__).parent / program, *arguments]
        command = [*prefix, *launcher, "--mca", "odls_base_sigkill_timeout", "0", *options, "-np", str(ranks), *rank]
        environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
        outcome = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)
        assert "time limit for job execution" not in outcome.stdout + outcome.stderr
        return outcome

    return run
