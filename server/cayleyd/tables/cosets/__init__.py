"""Coset tables: the distances of large patterns, reduced by symmetry, on which proofs rest."""
