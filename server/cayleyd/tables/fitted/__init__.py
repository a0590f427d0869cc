"""Fitted tables: n-tuple networks that guide a beam through one phase. They bound nothing."""
