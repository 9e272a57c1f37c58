"""The R2KS paper's experiments on the score."""
