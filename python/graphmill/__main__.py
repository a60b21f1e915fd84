"""`python -m graphmill` is the `graphmill` command."""

import os
import sys

# `-m` puts the current folder first, where a project that is only to be read could stand in for a library.
if sys.path[:1] == [os.getcwd()]:
    del sys.path[0]

from graphmill._command_line import main

main()
