"""The `__main__` of each module of `tensorflow.python.tools` that has a command line."""

import importlib

if __name__ == "__main__":
    importlib.import_module(str(__package__)).main()
