"""`python -m cayley` is the command `cayley`."""

from cayley.cli import main

main()
