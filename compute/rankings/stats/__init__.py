"""The statistics of Rankings: arrays in, arrays out."""
