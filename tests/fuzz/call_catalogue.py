"""Finds working calls of each numeric op, for random programs to take in. A new op needs no entry here."""

import contextlib
import dataclasses
import difflib
import os
import tempfile
from random import Random

from call_mutations import Mutator
from op_calls import Call, Data, Schema
from op_coverage import is_variable, numeric_op_types
from program_draft import REFUSALS
from program_runner import Program
from valid_calls import Collector

import graphmill.v1 as tf

GUESSES = 300
ENOUGH_CALLS = 3


@dataclasses.dataclass(frozen=True)
class Example:
    call: Call
    schema: Schema
    result_shapes: list


def source_of(schema, result, operands, attrs):
    """A call of `Program.op`. For each input, `operands` has a list of expressions."""
    parts = [repr(schema.op), str(result)]
    variables = [argument for argument in schema.inputs if is_variable(schema, argument)]
    if variables:
        parts.append(f"{'references' if variables[0].is_ref else 'resources'}={[each.name for each in variables]}")
    for argument, items in zip(schema.inputs, operands):
        is_list = argument.number_attr or argument.type_list_attr
        parts.append(f"{argument.name}={'[' + ', '.join(items) + ']' if is_list else items[0]}")
    return f"p.op({', '.join([*parts, *(f'{name}={value!r}' for name, value in attrs.items())])})"


def example_of(call, schema):
    """Returns None if the call does not work."""
    if not all(isinstance(data, Data) for items in call.inputs for data in items):
        return None
    program = Program(tf)
    program.names["arrays"] = [[data.array.ravel() for data in items] for items in call.inputs]
    operands = [
        [f"p.constant({data.dtype!r}, {data.array.shape}, arrays[{i}][{k}])" for k, data in enumerate(items)]
        for i, items in enumerate(call.inputs)
    ]
    try:
        with contextlib.suppress(IndexError):
            while True:
                program.execute(f"p.fetch({source_of(schema, len(program.fetches), operands, call.attrs)}, 0)")
        with program.session() as session:
            shapes = [result.shape for result in program.run(session)]
    except REFUSALS:
        return None
    return Example(call, schema, shapes) if shapes else None


def distinct(calls):
    def form(call):
        return repr([[data.array.shape for data in items] for items in call.inputs] + [call.attrs])

    return {form(call): call for call in reversed(calls)}.values()


def borrowed_calls(schema, catalogue):
    """The calls of ops with like names, such as Add for AddV2, with guesses for the arguments that they lack."""
    mutator = Mutator(schema, Random(schema.op))
    for other in difflib.get_close_matches(schema.op, catalogue, n=4):
        for example in catalogue[other][:8]:
            guess, names = mutator.guess(), [argument.name for argument in example.schema.inputs]
            by_name = dict(zip(names, example.call.inputs))
            attrs = {name: value for name, value in example.call.attrs.items() if name in schema.attrs}
            inputs = [by_name.get(argument.name, items) for argument, items in zip(schema.inputs, guess.inputs)]
            yield Call(schema.op, inputs, {**guess.attrs, **attrs})
            if len(names) >= len(inputs):
                yield Call(schema.op, example.call.inputs[: len(inputs)], {**guess.attrs, **attrs})


def found_examples(schema, catalogue):
    examples = list(
        filter(None, (example_of(call, schema) for call in distinct(list(borrowed_calls(schema, catalogue)))))
    )
    mutator = Mutator(schema, Random(schema.op))
    for _ in range(GUESSES):
        if len(examples) >= ENOUGH_CALLS:
            break
        examples += filter(None, [example_of(mutator.guess(), schema)])
    return examples


@contextlib.contextmanager
def temporary_working_folder():
    before = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(before)


def collect_examples(is_quick=False):
    """Returns examples by op type: from the op tests' rows and, unless quick, from conformance programs and guesses."""
    schemas = {op: Schema(op) for op in numeric_op_types()}
    # The other stateful ops wait, print, tell the time or talk to other processes.
    schemas = {op: schema for op, schema in schemas.items() if not schema.is_stateful or "seed" in schema.attrs}
    collector = Collector(schemas, calls_per_op=2 if is_quick else 24)
    collector.from_rows(samples_per_row=1 if is_quick else 3)
    if not is_quick:
        with temporary_working_folder():
            collector.from_programs()
    catalogue = {}
    for op, calls in collector.calls.items():
        if examples := list(filter(None, (example_of(call, schemas[op]) for call in distinct(calls)))):
            catalogue[op] = examples
    for op in [] if is_quick else [op for op in schemas if op not in catalogue]:
        if examples := found_examples(schemas[op], catalogue):
            catalogue[op] = examples
    return catalogue
