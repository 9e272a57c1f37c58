"""The statistics of module preservation: arrays in, arrays out."""
