"""Functions and classes that few programs use, and that are therefore not loaded with the rest."""
