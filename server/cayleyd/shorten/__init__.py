"""Path improvers."""
