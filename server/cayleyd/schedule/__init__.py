"""Tasks, which are searches that can pause, and the one scheduler that gives them work."""
