"""The page and command of λ from a user's own tables."""
