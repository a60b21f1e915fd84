"""A quick run of tests/fuzz/random_programs.py. The tests that a longer run prints belong here too."""

import re

import program_runner
from random_programs import try_programs


def test_every_way_of_running_agrees():
    assert not "\n".join(try_programs(range(150)))


def test_a_fault_is_found_and_shrunk_to_a_test(monkeypatch):
    def run_wrongly_on_two_threads(program, session):
        is_shared = session._config.intra_op_parallelism_threads == 2
        pairs = zip(program.fetches, run(program, session))
        return [result[None] if is_shared and x.op.type == "MatMul" else result for x, result in pairs]

    run = program_runner.Program.run
    monkeypatch.setattr(program_runner.Program, "run", run_wrongly_on_two_threads)
    test = next(try_programs(range(150), large_share=0))
    assert "2 threads" in test
    assert len(re.findall(r"t\d+ = ", test)) <= 3
    compile(test, "pasted", "exec")
