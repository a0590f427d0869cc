"""The built-in puzzles. Each family is one folder, with its moves and all that is known of it."""
