"""Whether the co-expression modules of one data set are there in another."""
