"""The page and command of Modules."""
