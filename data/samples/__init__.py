"""What is known of a matrix's samples: their names, their sheet, and its columns' roles."""
