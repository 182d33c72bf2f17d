"""The network that proposes rewrites, and the search that runs it."""
