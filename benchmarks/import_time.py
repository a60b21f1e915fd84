"""Times a whole process that only imports tensorflow, against TensorFlow 2."""

import functools
import timeit

import engines

ROUNDS = 5


def main():
    commands = [engines.GRAPHMILL, engines.peer_command(__doc__)]
    imports = [functools.partial(engines.run, command, "-c", "import tensorflow") for command in commands]
    rounds = [[timeit.timeit(process, number=1) for process in imports] for _ in range(ROUNDS)]
    ours, peers = map(min, zip(*rounds))
    print(f"import: graphmill {ours * 1e3:.0f} ms, TensorFlow {peers * 1e3:.0f} ms, lead {peers / ours:.1f}x")


if __name__ == "__main__":
    main()
