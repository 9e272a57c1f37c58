"""What the tabs of a sessions result show."""
