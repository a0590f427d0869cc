"""The files that users bring: definitions, lists of states, problem sets and submissions."""
