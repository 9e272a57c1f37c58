"""From bytes to a grid of text cells. Nothing here knows what a table means."""
