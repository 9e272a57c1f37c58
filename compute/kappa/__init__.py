"""λ beside Cohen's κ."""
