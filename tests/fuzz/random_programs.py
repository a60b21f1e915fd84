"""Runs random programs in every way that must give the same results, and shrinks each one for which they do not.

The yardstick is the unoptimised plan on one thread with the baseline instruction set. With GRAPHMILL_DEVICE=gpu, the
GPU is compared with it.
"""

import argparse
import collections
import dataclasses
import faulthandler
import gc
import sys
import textwrap
import warnings
from pathlib import Path
from random import Random

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("python", "conformance")]

import numpy as np
from call_catalogue import collect_examples
from op_coverage import nodes_behind, numeric_op_types, op_types_sure_to_run
from program_comparison import disagreement
from program_draft import Draft, Step
from program_growth import Recipe, needed_steps, random_program
from program_reference import Reference


@dataclasses.dataclass
class Tally:
    programs: int = 0
    on_reference: int = 0
    with_non_finite: int = 0
    ops: int = 0
    op_types: collections.Counter = dataclasses.field(default_factory=collections.Counter)
    dtypes: set = dataclasses.field(default_factory=set)

    def add(self, draft, fetched):
        nodes = nodes_behind(draft.program)
        self.programs += 1
        self.on_reference += draft.reference is not None and draft.reference.refusal is None
        self.with_non_finite += not all(draft.terms[name].is_finite for name in fetched)
        self.ops += len(nodes)
        self.op_types.update(op_types_sure_to_run(draft.program, nodes))
        self.dtypes.update(draft.terms[name].dtype for name in fetched)

    def __str__(self):
        numeric = numeric_op_types()
        missed = [op for op in numeric if op not in self.op_types]
        reached = len(numeric) - len(missed)
        return (
            f"{self.programs} programs agreed, {self.on_reference} of them also on TensorFlow. "
            f"They had {self.ops / max(self.programs, 1):.0f} ops on average and results of {len(self.dtypes)} dtypes; "
            f"{self.with_non_finite} gave NaN or infinities.\n"
            f"They ran {reached} of the {len(numeric)} numeric op types ({reached / len(numeric):.1%}). "
            f"Missed: {' '.join(missed)}"
        )


def simpler_programs(draft, fetched):
    """Yields steps and fetches: with fewer fetches, without a step, or with a step's operand or a feed in its place."""
    steps = draft.steps()
    if len(fetched) > 1:
        yield from ((steps, [name]) for name in fetched)
        yield from ((steps, [name for name in fetched if name != spared]) for spared in fetched)
    needed = needed_steps(steps, [*fetched, draft.faulty and draft.faulty.name])
    if len(needed) < len(steps):
        yield needed, fetched
    for step in reversed(steps):
        yield [other for other in steps if other is not step], fetched
        if step.name in fetched:
            yield from ((steps[: steps.index(step)], [name]) for name in step.operands if name[0] == "t")
        elif step.operands and step is not draft.faulty:
            term = draft.terms[step.name]
            shape = list(term.value.shape)
            for content in [0, term.value.ravel().tolist()] if term.value.size <= 64 else [0, -1]:
                feed = Step(step.name, f"p.fed({term.dtype!r}, {shape}, {content}, {shape})")
                yield [feed if other is step else other for other in steps], fetched


def shows_fault(draft, fetched):
    return draft.fetch_lines(fetched) and disagreement(draft.text(fetched), draft.reference)


def shrink(draft, fetched):
    while True:
        candidates = ((Draft(steps, draft.reference), names) for steps, names in simpler_programs(draft, fetched))
        simpler = next((pair for pair in candidates if shows_fault(*pair)), None)
        if simpler is None:
            return draft.text(fetched)
        draft, fetched = simpler


def try_program(seed, recipe, tally):
    """Returns None, or a test that is ready to be pasted."""
    draft, fetched = random_program(Random(seed), recipe)
    if not fetched:  # Not even its first input suited the reference.
        return None
    draft.program.execute("\n".join(draft.fetch_lines(fetched)))
    found = disagreement(draft.text(fetched), recipe.reference, draft.program)
    if not found:
        tally.add(draft, fetched)
        return None
    text = shrink(draft, fetched)
    found = disagreement(text, recipe.reference) or found
    lines = [f"# {found}", 'program = """', *text.splitlines(), '"""', "assert not disagreement(program)"]
    return f"def test_seed_{seed}():\n" + textwrap.indent("\n".join(lines), "    ")


def try_programs(seeds, recipe, tally):
    """Yields a test for each seed whose program shows a fault."""
    for seed in seeds:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            test = try_program(seed, recipe, tally)
        if test:
            yield test


def announced(seeds):
    """A crash then leaves its seed on the terminal."""
    for seed in seeds:
        print(f"seed {seed}", end="\r", file=sys.stderr)
        yield seed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--programs", type=int, default=20_000)
    parser.add_argument(
        "--large-share", type=float, default=Recipe.large_share, help="of programs that start from a large tensor"
    )
    parser.add_argument("--reference", help="a Python that has TensorFlow 1.14; programs then keep to what it can run")
    options = parser.parse_args()
    faulthandler.enable()
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    reference = Reference(options.reference) if options.reference else None
    recipe = Recipe(list(collect_examples().values()), reference, options.large_share)
    gc.freeze()  # Or each collection would walk the whole catalogue.
    tally, faults = Tally(), 0
    for test in try_programs(announced(range(options.seed, options.seed + options.programs)), recipe, tally):
        print(test, flush=True)
        faults += 1
    print(f"{tally}\n{faults} programs showed faults.")
    if reference:
        reference.close()
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
