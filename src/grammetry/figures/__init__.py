"""Figures, drawn from small tables alone."""
