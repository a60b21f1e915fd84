"""Starts a benchmark's measuring half on graphmill or on a peer, each in a process of its own."""

import argparse
import json
import os
import subprocess
import sys

GRAPHMILL = [sys.executable, "-m", "graphmill", "run"]


def peer_command(description):
    """Returns the peer's Python, from the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("peer", help="the Python of an environment that has TensorFlow 2")
    return [parser.parse_args().peer]


def run(engine, *arguments):
    """Returns what a process prints, or exits with its error."""
    # Some machines' OPENBLAS_ settings hold a current OpenBLAS to old instructions.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [os.path.dirname(__file__), os.getenv("PYTHONPATH")]))
    try:
        process = subprocess.run([*engine, *arguments], env=environment, capture_output=True, text=True, check=False)
    except OSError as error:
        sys.exit(f"Cannot start {engine[0]}: {error.strerror}")
    if process.returncode != 0:
        sys.exit(f"{' '.join(engine)} failed:\n{process.stderr}")
    return process.stdout


def measure(engine, module, *arguments):
    """Returns the result of `module.measure(*arguments)` on an engine."""
    program = f"import json, sys, {module}; print(json.dumps({module}.measure(*json.loads(sys.argv[1]))))"
    return json.loads(run(engine, "-c", program, json.dumps(arguments)).splitlines()[-1])
