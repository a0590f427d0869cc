"""Searches that work on any generators. Nothing here knows a family."""
