"""`python -m graphmill` is the `graphmill` command."""

from graphmill._command_line import main

main()
