"""Recurrent cells, and the functions that run them over sequences. They load when they are first used."""
