def trim() -> None:
    """Returns the allocator's free pages to the system."""
