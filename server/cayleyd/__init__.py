"""The daemon that finds short paths in the Cayley graphs of permutation puzzles."""
