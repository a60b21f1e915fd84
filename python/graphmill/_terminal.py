"""Prints users' text safely."""

from __future__ import annotations


def printable(line: str) -> str:
    """Keeps a name from a file from steering the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)
