"""Runs a program in every way that must give the same results."""

import dataclasses
import os
import textwrap

import numpy as np
from program_runner import Program

import graphmill.v1 as tf
from graphmill import _core, _gpus


@dataclasses.dataclass(frozen=True)
class Way:
    instruction_set: str
    optimize: bool = True
    threads: int = 1
    runs: int = 1
    gpus: int = 0

    def __str__(self):
        return "the GPU" if self.gpus else f"{self.instruction_set} with {self.threads} threads"

    def results(self, program):
        """Returns the fetched arrays of each run."""
        _core.use_instruction_set(self.instruction_set)
        try:
            with program.session(self.optimize, self.threads, self.gpus) as session:
                return [program.run(session) for _ in range(self.runs)]
        finally:
            _core.use_instruction_set(os.environ.get("GRAPHMILL_INSTRUCTION_SET", ""))


def ways_to_run(is_random):
    """The yardstick comes first. A second run meets a used arena, but a random op would move on."""
    names = _core.instruction_sets()
    yardstick = Way(names[-1], optimize=False)
    if _gpus.is_wanted():
        # By the third run a segment replays as a CUDA graph.
        return [yardstick, Way(names[0], runs=1 if is_random else 3, gpus=1)]
    return [yardstick, Way(names[0], threads=2, runs=1 if is_random else 2), *map(Way, names)]


def wrong_elements(result, yardstick, tolerance, zero_signs):
    is_wrong = result != yardstick
    if result.dtype.kind in "fc" and np.any(is_wrong):
        is_wrong = ~np.isclose(result, yardstick, 0, tolerance, equal_nan=True)
    if zero_signs:
        is_wrong |= (yardstick == 0) & (np.signbit(result) != np.signbit(yardstick))
    return is_wrong


def difference(program, results, yardsticks):
    for tensor, result, yardstick, demands in zip(program.fetches, results, yardsticks, program.demands):
        if (result.dtype, result.shape) != (yardstick.dtype, yardstick.shape):
            return f"{tensor.name} is {result.dtype}{list(result.shape)}, not {yardstick.dtype}{list(yardstick.shape)}"
        if result.tobytes() != yardstick.tobytes() and np.any(is_wrong := wrong_elements(result, yardstick, *demands)):
            return f"{tensor.name} has {result[is_wrong][:3]} in place of {yardstick[is_wrong][:3]}"
    return None


def wrong_static_shape(program, results):
    for tensor, result in zip(program.fetches, results):
        if not tensor.shape.is_compatible_with(result.shape):
            return f"{tensor.name} has the static shape {tensor.shape}, but its value has {result.shape}"
    return None


def disagreement(text, reference=None, program=None):
    """Returns None, or says which way of running a program differs from the yardstick.

    `program` is the text's graph, if that has been built already.
    """
    if program is None:
        program = Program(tf)
        program.execute(textwrap.dedent(text))
    way, *others = ways_to_run(is_random="seed=" in text)
    try:
        (yardsticks,) = way.results(program)
        for way in others:
            for results in way.results(program):
                if found := difference(program, results, yardsticks):
                    return f"On {way}, {found}"
    except tf.errors.OpError as error:
        return f"On {way}, {type(error).__name__}: {error.message.splitlines()[0]}"
    theirs = reference and reference.run(text)
    found = theirs and difference(program, theirs, yardsticks)
    return f"On TensorFlow, {found}" if found else wrong_static_shape(program, yardsticks)
