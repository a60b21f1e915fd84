"""Maths ops."""
