"""What `orbits` and `insertion` share: puzzles whose orbits 3-cycles can solve one at a time."""
