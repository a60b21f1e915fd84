"""Runs random programs in every way that must give the same results, and shrinks each one for which they do not.

The yardstick is the unoptimised plan on one thread with the baseline instruction set.
"""

import argparse
import collections
import faulthandler
import json
import os
import subprocess
import sys
import textwrap
import warnings
from random import Random

import numpy as np
import program_runner
from program_draft import Draft, Step
from program_growth import random_program

import graphmill.v1 as tf
from graphmill import _core


class Reference:
    """TensorFlow 1.14, in a process of its own."""

    def __init__(self, python):
        self.command = [python, program_runner.__file__]
        self.process = None
        self.answered = set()

    def run(self, text):
        """Returns None if TensorFlow refuses the program, or dies of it."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = self.process or subprocess.Popen(self.command, text=True, **pipes)
        print(json.dumps(text), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            self.process.wait()
            self.process = None
        answer = json.loads(line or "null")
        if answer is None:
            return None
        self.answered.add(hash(text))
        return [program_runner.decode(array) for array in answer]


def results_of(program, instruction_set, optimize, threads, runs=1):
    _core.use_instruction_set(instruction_set)
    try:
        with program.session(optimize, threads) as session:
            return [program.run(session) for _ in range(runs)]
    finally:
        _core.use_instruction_set(os.environ.get("GRAPHMILL_INSTRUCTION_SET", ""))


def difference(program, results, yardsticks):
    for tensor, result, yardstick, tolerance in zip(program.fetches, results, yardsticks, program.tolerances):
        if (result.dtype, result.shape) != (yardstick.dtype, yardstick.shape):
            return f"{tensor.name} is {result.dtype}{list(result.shape)}, not {yardstick.dtype}{list(yardstick.shape)}"
        if not tensor.shape.is_compatible_with(result.shape):
            return f"{tensor.name} has the static shape {tensor.shape}, but its value has {result.shape}"
        is_wrong = ~np.isclose(result, yardstick, 0, tolerance) if tolerance else result != yardstick
        if np.any(is_wrong):
            return f"{tensor.name} has {result[is_wrong][:3]} in place of {yardstick[is_wrong][:3]}"
    return None


def disagreement(text, reference=None):
    """Returns None, or says which way of running a program differs from the yardstick."""
    program = program_runner.Program(tf)
    program.execute(textwrap.dedent(text))
    best, *lesser = _core.instruction_sets()
    # A second run meets a used arena, but a random op would move on.
    ways = [(best, True, 2, 1 if "seed=" in text else 2), *((name, True, 1) for name in (best, *lesser))]
    way = (_core.instruction_sets()[-1], False, 1)
    try:
        (yardsticks,) = results_of(program, *way)
        for way in ways:
            for results in results_of(program, *way):
                if found := difference(program, results, yardsticks):
                    return f"On {way[0]} with {way[2]} threads, {found}"
    except tf.errors.OpError as error:
        return f"On {way[0]} with {way[2]} threads, {type(error).__name__}: {error.message.splitlines()[0]}"
    theirs = reference and reference.run(text)
    found = theirs and difference(program, theirs, yardsticks)
    return f"On TensorFlow, {found}" if found else None


def simpler_programs(draft, fetched):
    """Yields steps and fetches: with fewer fetches, without a step, or with a step's operand or a feed in its place."""
    steps = [term.step for term in draft.terms.values()] + ([draft.faulty] if draft.faulty else [])
    if len(fetched) > 1:
        yield from ((steps, [name]) for name in fetched)
        yield from ((steps, [name for name in fetched if name != spared]) for spared in fetched)
    needed = {*fetched, *(name for step in steps for name in step.operands), draft.faulty and draft.faulty.name}
    if any(step.name not in needed for step in steps):
        yield [step for step in steps if step.name in needed], fetched
    for step in reversed(steps):
        yield [other for other in steps if other is not step], fetched
        if step.name in fetched:
            yield from ((steps[: steps.index(step)], [name]) for name in step.operands if name[0] == "t")
        elif step.operands and step is not draft.faulty:
            term = draft.terms[step.name]
            feed = Step(step.name, f"p.fed({term.dtype!r}, {list(term.value.shape)}, 0, {list(term.value.shape)})")
            yield [feed if other is step else other for other in steps], fetched


def shrink(draft, fetched, reference):
    while True:
        candidates = ((Draft(steps), names) for steps, names in simpler_programs(draft, fetched))
        simpler = next((pair for pair in candidates if disagreement(pair[0].text(pair[1]), reference)), None)
        if simpler is None:
            return draft.text(fetched)
        draft, fetched = simpler


def try_programs(seeds, reference=None, large_share=0.15, op_types=None):
    """Yields a test, ready to be pasted, for each seed whose program shows a fault."""
    for seed in seeds:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            draft, fetched = random_program(Random(seed), large_share)
            if op_types is not None:
                op_types.update(draft.program.names[name].op.type for name in draft.terms)
            found = disagreement(draft.text(fetched), reference)
            text = found and shrink(draft, fetched, reference)
            found = found and (disagreement(text, reference) or found)
        if found:
            lines = [f"# {found}", 'program = """', *text.splitlines(), '"""', "assert not disagreement(program)"]
            yield f"def test_seed_{seed}():\n" + textwrap.indent("\n".join(lines), "    ")


def announced(seeds):
    """A crash then leaves its seed on the terminal."""
    for seed in seeds:
        print(f"seed {seed}", end="\r", file=sys.stderr)
        yield seed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--programs", type=int, default=20_000)
    parser.add_argument("--large-share", type=float, default=0.15, help="of programs that start from a large tensor")
    parser.add_argument("--reference", help="a Python that has TensorFlow 1.14")
    options = parser.parse_args()
    faulthandler.enable()
    reference = Reference(options.reference) if options.reference else None
    if reference and reference.run("p.fetch(tf.constant(1), 0)") is None:
        sys.exit(f"{options.reference} cannot run TensorFlow 1.14.")
    op_types, faults = collections.Counter(), 0
    seeds = announced(range(options.seed, options.seed + options.programs))
    for test in try_programs(seeds, reference, options.large_share, op_types):
        print(test, flush=True)
        faults += 1
    print(f"{options.programs} programs, whose steps end in {len(op_types)} op types: {faults} showed faults.")
    if reference:
        print(f"TensorFlow ran {len(reference.answered) - 1} programs, those tried in shrinking included.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
