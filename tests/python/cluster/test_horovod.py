"""Real MPI jobs on this machine. The programs beside this file are their ranks."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import graphmill.v1 as tf

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "digits_on_many_machines.py"
ADDRESSES = ("192.0.2.1", "192.0.2.2")  # They exist only inside the namespaces.


def succeed(outcome):
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    return outcome.stdout


def run_alone(*program, **environment):
    command = [sys.executable, "-m", "graphmill", "run", *program]
    environment = {**os.environ, "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self", **environment}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)


@pytest.fixture(scope="module")
def one_process(mpirun, tmp_path_factory):
    """The variables after training on whole batches, with a plain optimizer and no mpirun."""
    folder = tmp_path_factory.mktemp("alone")
    succeed(run_alone(Path(__file__).parent / "training_program.py", folder))
    return dict(np.load(folder / "rank0.npz"))


def assert_trained_like(one_process, folder, **facts):
    first, second = (dict(np.load(folder / f"rank{rank}.npz")) for rank in range(2))
    assert "table/Momentum" in one_process
    for name, expected in {**one_process, **facts}.items():
        np.testing.assert_array_equal(first[name], second[name], name)
        np.testing.assert_allclose(first[name], expected, atol=1e-6, rtol=0, err_msg=name)


def test_two_ranks_train_like_one_process_on_the_doubled_batch(mpirun, one_process, tmp_path):
    succeed(mpirun(2, "training_program.py", tmp_path))
    assert_trained_like(one_process, tmp_path, local_size=2)


def test_a_killed_rank_ends_the_job_which_then_resumes(mpirun, one_process, tmp_path):
    killed = mpirun(2, "training_program.py", tmp_path, "1:7")
    assert killed.returncode == 128 + 9, killed.stderr
    succeed(mpirun(2, "training_program.py", tmp_path))
    assert_trained_like(one_process, tmp_path, local_size=2, first_step=4)


@pytest.fixture
def two_hosts(tmp_path):
    """Joins two network namespaces by a veth pair, and returns mpirun's arguments for a rank in each."""
    names = [f"graphmill-{os.getpid()}-{address}" for address in ADDRESSES]
    commands = [f"ip netns add {name}" for name in names]
    commands.append(f"ip -n {names[0]} link add wire type veth peer name wire netns {names[1]}")
    for name, address in zip(names, ADDRESSES):
        commands += [f"ip -n {name} address add {address}/30 dev wire", f"ip -n {name} link set wire up"]
        commands += [f"ip -n {name} link set lo up", f"ip netns exec {name} unshare --uts true"]
    agent = tmp_path / "enter"  # It stands in for ssh.
    agent.write_text(f'#!/bin/sh\nshift\nexec ip netns exec {names[1]} unshare --uts sh -c "hostname second; $*"\n')
    agent.chmod(0o755)
    settings = {"plm_rsh_agent": agent, "btl": "self,tcp", "btl_tcp_if_include": "wire", "oob_tcp_if_include": "wire"}
    options = [word for setting in settings.items() for word in ("--mca", *setting)]
    try:
        made = subprocess.run(" && ".join(commands), shell=True, capture_output=True, text=True, check=False)
        if made.returncode != 0:
            pytest.skip(f"cannot make network namespaces: {made.stderr.strip()}")
        yield {"prefix": ["ip", "netns", "exec", names[0]], "options": [*options, "--host", ",".join(ADDRESSES)]}
    finally:
        for name in names:
            subprocess.run(f"ip netns delete {name}", shell=True, capture_output=True, check=False)


def test_two_hosts_end_together_resume_and_train_like_one_process(mpirun, one_process, two_hosts, tmp_path):
    killed = mpirun(2, "training_program.py", tmp_path, "1:7", **two_hosts)
    assert killed.returncode != 0
    succeed(mpirun(2, "training_program.py", tmp_path, **two_hosts))
    assert_trained_like(one_process, tmp_path, local_size=1, first_step=4)


@pytest.mark.parametrize(
    ("how", "status", "message"),
    [
        ("raises", 1, "no such shard"),
        ("exits", 3, ""),
        ("stalls", 1, "DeadlineExceededError"),
        ("returns", 1, "rank 1 has ended"),
    ],
)
def test_a_rank_that_ends_early_ends_the_job(mpirun, how, status, message):
    outcome = mpirun(2, "ending_program.py", how)
    assert outcome.returncode == status, outcome.stderr
    assert message in outcome.stderr


def test_collectives(mpirun):
    assert succeed(mpirun(3, "collectives_program.py")).count("checked") == 3


def test_keras(mpirun, tmp_path):
    assert succeed(mpirun(2, "keras_program.py", tmp_path)).count("checked") == 2


@pytest.mark.parametrize(("ranks", "binding", "threads"), [(1, None, 2), (1, "hwthread", 1), (2, "none", 1)])
def test_ranks_share_the_cores(mpirun, ranks, binding, threads):
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        pytest.skip("needs two cores")
    prefix = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    if binding:
        prefix += ["env", f"OMPI_MCA_hwloc_base_binding_policy={binding}"]
    assert succeed(mpirun(ranks, "threads_program.py", prefix=prefix)).split() == [str(threads)] * ranks


def test_the_example_learns(mpirun, tmp_path):
    printed = succeed(mpirun(2, EXAMPLE, f"--checkpoint_dir={tmp_path}"))
    assert float(re.fullmatch(r"test accuracy: (.*)%\n", printed)[1]) >= 95


def test_without_mpi_only_horovod_is_missing(tmp_path):
    program = "import tensorflow as tf; print(tf.Session().run(tf.add(1, 2))); import horovod.tensorflow"
    outcome = run_alone("-c", program, GRAPHMILL_MPI_LIBRARY=str(tmp_path / "libmpi.so"))
    assert outcome.stdout == "3\n"
    assert re.search(r"ImportError: Horovod needs Open MPI.*apt-get install openmpi-bin", outcome.stderr, re.DOTALL)


def test_another_mpis_launcher_is_refused(mpirun):
    outcome = run_alone("-c", "import horovod.keras as hvd; hvd.init()", PMI_SIZE="4")
    assert "Another MPI's launcher started these 4 processes" in outcome.stderr


def test_a_program_that_wants_a_parameter_server_is_told_of_horovod(monkeypatch):
    advice = "horovod.tensorflow.DistributedOptimizer.*mpirun -np N graphmill run"
    for name in ("Server", "ClusterSpec", "SyncReplicasOptimizer"):
        with pytest.raises(AttributeError, match=advice):
            getattr(tf.train, name)
    with pytest.warns(UserWarning, match=advice) as warned:
        tf.train.replica_device_setter(ps_tasks=1)
    assert warned[0].filename == __file__
    with pytest.raises(tf.errors.NotFoundError, match=advice):
        tf.Session("grpc://worker")
    monkeypatch.setenv("TF_CONFIG", '{"cluster": {"chief": ["first"], "ps": ["second"]}}')
    with pytest.raises(ValueError, match=advice):
        tf.estimator.RunConfig()
