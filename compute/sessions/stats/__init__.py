"""The statistics of Sessions: arrays in, arrays out."""
