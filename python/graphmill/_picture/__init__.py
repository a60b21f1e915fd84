"""Draws a graph for a notebook, folded by scope."""
