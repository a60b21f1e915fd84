"""Decompositions, solvers and linear operators."""
