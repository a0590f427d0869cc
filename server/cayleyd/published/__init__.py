"""Methods from the literature, each as its authors describe it."""
