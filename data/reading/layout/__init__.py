"""Guesses about a grid: where its table is, which tool wrote it, and what each column is for."""
