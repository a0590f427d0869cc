"""The wire contract, generated from `proto/cayley/v1` by `make stubs`."""
