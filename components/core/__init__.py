"""What every analysis's form, command and sections are made of."""
