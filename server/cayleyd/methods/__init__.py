"""The solving methods, each behind the interface in `method.py`."""
