"""The statistics of rater tables: arrays in, arrays out."""
