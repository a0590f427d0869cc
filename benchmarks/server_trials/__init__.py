"""The trials of `shared_server.py`. Each takes a scale, and says whether it met its mark."""
