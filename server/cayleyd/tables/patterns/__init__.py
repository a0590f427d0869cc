"""Pattern tables: exact distances home for small sets of tokens, from the generators alone."""

from cayleyd.tables.patterns.catalogue import AT_ONCE, Catalogue, catalogue, refined
from cayleyd.tables.patterns.design import PatternTables

__all__ = ["AT_ONCE", "Catalogue", "PatternTables", "catalogue", "refined"]
