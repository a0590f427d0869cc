"""The interface of a device."""


class Compute:
    name: str = "cpu"
