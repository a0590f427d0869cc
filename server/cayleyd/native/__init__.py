"""The compiled kernels. Their sources are in `cext/`, and their types stand beside this file."""
