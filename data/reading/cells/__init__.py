"""Reads the formats of single cells: h5ad, and 10x's h5 and mtx. Their numbers come in parts."""
