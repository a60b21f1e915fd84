"""TensorFlow 1.14, in a process of its own."""

import base64
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np


class Reference:
    def __init__(self, python):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([python, Path(__file__).with_name("reference_server.py")], text=True, **pipes)
        self.abilities = json.loads(self.process.stdout.readline() or sys.exit(f"{python} cannot run TensorFlow 1.14."))
        self.refusal = None  # Of the last program.

    def has_kernel(self, graph, node):
        def allows(attr_name, dtypes):
            attr = graph.attr(node, attr_name)
            return attr is None or set(attr[2] if attr[1] else [attr[2]]) <= set(dtypes)

        kernels = self.abilities.get(graph.type(node), {}).get("kernels", [])
        return any(all(allows(*constraint) for constraint in kernel) for kernel in kernels)

    def has_gradient(self, op_type):
        return self.abilities.get(op_type, {}).get("has_gradient", False)

    def run(self, text):
        """Returns None if TensorFlow refuses the program, or dies of it."""
        print(json.dumps(text), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        self.refusal = answer if isinstance(answer, str) else None
        return None if self.refusal else [np.load(io.BytesIO(base64.b64decode(array))) for array in answer]

    def close(self):
        self.process.communicate()
