"""All the wording of a sessions result."""
