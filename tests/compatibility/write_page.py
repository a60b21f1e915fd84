"""Rewrites the tables of docs/compatibility.md from the code, and keeps the rest of the page: the known differences."""

import functools
import re
from collections import defaultdict
from pathlib import Path

import graphmill.v1 as tf
from graphmill._absent import ABSENCES, absence_of

HERE = Path(__file__).resolve().parent
PAGE = HERE.parents[1] / "docs" / "compatibility.md"
START, END = "<!-- `make compatibility` writes from here. -->", "<!-- To here. -->"

MOST_LISTED = 40


def reference_names():
    """Returns the names of each of TensorFlow 1.14's namespaces."""
    paragraphs = re.split(r"\n(?! )", (HERE / "names.txt").read_text().strip())
    return {path: names.split() for path, _, names in (paragraph.partition(":") for paragraph in paragraphs)}


def is_present(name):
    try:
        functools.reduce(getattr, name.split(".")[1:], tf)
    except AttributeError:
        return False
    return True


def group_of(path):
    """Returns the namespace under which a table counts this one."""
    return ".".join(path.split(".")[: 3 if path.startswith("tf.contrib.") else 2])


def missing_from(group, namespaces):
    """Returns the missing names of a group. A namespace that is missing altogether stands for its names."""
    entries = []
    for path, names in namespaces.items():
        lacking = [name for name in names if not is_present(f"{path}.{name}") and not absence_of(f"{path}.{name}")]
        prefix = f"{path}.".removeprefix(f"{group}.")
        if any(prefix.startswith(entry[:-1]) for entry in entries if entry.endswith("*")):
            continue
        entries += [f"{prefix}*"] if lacking and not is_present(path) else [prefix + name for name in lacking]
    return entries


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def coverage(groups, most_listed):
    """Describes groups of namespaces as complete, partial or absent."""
    complete, partial, absent = [], [], []
    for group, namespaces in groups.items():
        names = [f"{path}.{name}" for path, inner in namespaces.items() for name in inner]
        present = sum(map(is_present, names))
        if present == len(names):
            complete.append(group)
        elif present or (is_present(group) and not absence_of(group)):  # It may hold only modules.
            missing = missing_from(group, namespaces)
            shown = listed(missing) if len(missing) <= most_listed else "Too many to list"
            partial.append([f"`{group}`", f"{present} of {len(names)}", shown or "Only what is left out on purpose"])
        elif not absence_of(group):
            absent.append(group)
    parts = [f"Complete: {listed(complete)}.", table(["Namespace", "Names", "Missing"], partial)]
    return "\n\n".join([*parts, f"Absent: {listed(absent)}."] if absent else parts)


def generated_part():
    core, contrib = defaultdict(dict), defaultdict(dict)
    for path, names in reference_names().items():
        (contrib if path.startswith("tf.contrib.") else core)[group_of(path)][path] = names
    reasons = [[part.subject, listed(part.names.split()), part.reason] for part in ABSENCES]
    sections = {
        "## Left out on purpose": table(["Part", "Names under `tf`", "What the error says"], reasons),
        "## Names of TensorFlow 1.14": coverage(core, MOST_LISTED),
        "### tf.contrib": coverage(contrib, MOST_LISTED // 4),
    }
    return "\n\n".join(f"{heading}\n\n{body}" for heading, body in sections.items())


def brought_up_to_date(page):
    before, rest = page.split(START)
    return f"{before}{START}\n\n{generated_part()}\n\n{END}{rest.split(END)[1]}"


if __name__ == "__main__":
    PAGE.write_text(brought_up_to_date(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
