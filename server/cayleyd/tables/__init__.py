"""Warm goal balls and pattern tables, under one memory budget and cached on disk."""
