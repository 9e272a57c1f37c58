"""The page and command of λ and κ."""
