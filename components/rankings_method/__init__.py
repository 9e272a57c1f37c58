"""The page on how R2KS behaves."""
