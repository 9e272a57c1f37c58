"""The statistics of Agreement: arrays in, arrays out."""
