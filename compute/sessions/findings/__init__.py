"""Runs the statistics on a study, and lays out what they find as named tables."""
