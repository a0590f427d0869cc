"""Between the messages of `proto/` and the engine. Jobs are stored as those messages too."""
