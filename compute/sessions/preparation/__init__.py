"""The steps from files to preprocessed profiles with a design."""
