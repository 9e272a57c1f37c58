"""What every analysis stands on."""
