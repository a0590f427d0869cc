# Runs cayleyR's plain cycle intersection as its ranking experiment does, for ici_vs_cayleyr.py.
# Usage: Rscript ici_cayleyr.R LIBRARY RANKING ROUNDS < states
# Reads a 0-based TopSpin state (k = 4) a line, and prints the rounds, whether it found a path, and
# the moves.
arguments <- commandArgs(trailingOnly = TRUE)
.libPaths(c(arguments[1], .libPaths()))
suppressPackageStartupMessages(library(cayleyR))
set.seed(1)

for (line in readLines("stdin")) {
  start <- as.integer(strsplit(line, " ")[[1]]) + 1L
  found <- find_path_iterative(
    start, seq_along(start), k = 4, sort_by = arguments[2],
    max_iterations = as.integer(arguments[3]), opd = TRUE, verbose = FALSE
  )
  cat(found$cycles, found$found, found$path, "\n")
}
