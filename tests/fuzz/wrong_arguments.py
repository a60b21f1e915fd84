"""Calls every op with wrong arguments. A call may work or raise, but not crash, hang or read stray memory.

Calls start from those that the op tests make, or from guesses until one works, and are then spoiled. They run in a
child process, under a limit on memory and in a temporary folder.
"""

import argparse
import collections
import multiprocessing
import os
import re
import resource
import signal
import sys
import tempfile
import warnings
from pathlib import Path
from random import Random

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("python", "conformance")]

import numpy as np
from call_mutations import Mutator
from call_scope import FaultError, attempt
from op_calls import Schema
from valid_calls import Collector

from graphmill import _core

SPARE_MEMORY = 192 << 20
PATIENCE_SECONDS = 120  # By the clock, for a call that waits without computing.
# These are meant to end the process, to sleep as long as they are told, or to talk to other processes.
LEFT_OUT = re.compile("Abort|.*SleepDataset|Horovod.*")


def confine():
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + SPARE_MEMORY,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    silence = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(silence, stream)


def rule_broken(refusal):
    """The message without the values that it quotes."""
    return re.sub(r"\[.*?\]|\(.*?\)|'.*?'|[\d.-]+", "", str(refusal).partition("\n")[0])


def serve(connection, parents_end, seconds):
    parents_end.close()  # So that the child ends with its parent.
    confine()
    while True:
        line, with_gradients = connection.recv()
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.alarm(PATIENCE_SECONDS)
        try:
            refusal = attempt(line, with_gradients)
            outcome = ("refused", rule_broken(refusal)) if refusal else ("works", "")
        except FaultError as fault:
            outcome = ("fault", str(fault))
        signal.alarm(0)
        connection.send(outcome)


class Child:
    """Attempts calls in another process, which it replaces when one kills it."""

    def __init__(self, seconds):
        self.seconds = seconds
        self.start()

    def start(self):
        self.connection, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork")
        self.process = context.Process(target=serve, args=(theirs, self.connection, self.seconds), daemon=True)
        self.process.start()
        theirs.close()

    def attempt(self, line, with_gradients=False):
        """Returns "works", "refused" or "fault", and the reason."""
        self.connection.send((line, with_gradients))
        try:
            return self.connection.recv()
        except EOFError:
            self.process.join()
            code = self.process.exitcode
            self.start()
            return "fault", "it hangs" if -code in (
                signal.SIGPROF,
                signal.SIGALRM,
            ) else f"it crashes with status {code}"


def try_op(child, op, valid, random, count):
    """Returns how often each outcome came. It stops at the first fault, and prints that call."""
    mutator, working = Mutator(Schema(op), random), list(valid)
    outcomes, by_rule = collections.Counter(), {}
    for _ in range(count):
        is_tame = not working or random.random() < 0.15
        if not is_tame:
            call = mutator.spoil(random.choice(working))
        elif by_rule and random.random() < 0.8:  # A call that meets a new rule has mostly passed the earlier ones.
            call = mutator.vary(random.choice(list(by_rule.values())[-2:]))
        else:
            call = mutator.guess()
        with_gradients = random.random() < 0.2
        outcome, reason = child.attempt(call.source(), with_gradients)
        outcomes[outcome] += 1
        if outcome == "fault":
            print(f"{op}: {reason}\n    attempt({call.source()!r}, {with_gradients=})", flush=True)
            break
        if outcome == "works" and (is_tame or random.random() < 0.2):
            working.append(call)
        if is_tame:
            by_rule.setdefault(reason, call)
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--calls", type=int, default=1000, help="for each op")
    parser.add_argument("--ops", default=".*", help="a regular expression for the op types")
    parser.add_argument("--seconds", type=float, default=20, help="of computing, after which a call hangs")
    parser.add_argument("--rows-only", action="store_true", help="take no calls from conformance programs")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    ops = [op for op in _core.op_types() if re.fullmatch(options.ops, op) and not LEFT_OUT.fullmatch(op)]
    collector = Collector(ops, calls_per_op=1 + options.calls // 10)
    outcomes = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        collector.from_rows(samples_per_row=1 + options.calls // 100)
        if not options.rows_only:
            collector.from_programs()
        child = Child(options.seconds)
        for op in ops:
            print(f"{op:60}", end="\r", file=sys.stderr)
            outcomes[op] = try_op(child, op, collector.calls[op], Random(f"{options.seed} {op}"), options.calls)
    totals = sum(outcomes.values(), collections.Counter())
    print("No call worked, so little was tried, of:", *(op for op in ops if not outcomes[op]["works"]))
    print(
        f"{len(ops)} ops: {totals['works']} calls worked, {totals['refused']} were refused, {totals['fault']} faults."
    )
    return 1 if totals["fault"] else 0


if __name__ == "__main__":
    sys.exit(main())
