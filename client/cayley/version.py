"""The one version of the client and the daemon."""

__version__ = "0.1.0"
