"""λ of a user's own tables."""
