# Times cayleyR's hub method at its own benchmark settings, for hub_vs_cayleyr.py.
# Usage: Rscript hub_cayleyr.R LIBRARY SEED < states
# Reads a 0-based TopSpin state (k = 4) a line, and prints the seconds, the rounds, whether it
# found a path, and the moves.
arguments <- commandArgs(trailingOnly = TRUE)
.libPaths(c(arguments[1], .libPaths()))
suppressPackageStartupMessages(library(cayleyR))
set.seed(as.integer(arguments[2]))

for (line in readLines("stdin")) {
  start <- as.integer(strsplit(line, " ")[[1]]) + 1L
  seconds <- system.time(
    found <- find_path_bfs(
      start, seq_along(start), k = 4, verbose = FALSE,
      bfs_levels = 200, bfs_n_hubs = 7, bfs_n_random = 3, highway_distance_method = "manhattan",
      combo_length = 25, n_samples = 400, n_top = 100, sort_by = c("longest", "most_unique"),
      max_iterations = 150, ptr = 3, opd = TRUE
    )
  )[["elapsed"]]
  cat(seconds, found$cycles, found$found, found$path, "\n")
}
