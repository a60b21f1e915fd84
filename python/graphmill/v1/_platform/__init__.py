"""Command-line programs, conversions of text, and versions."""
