"""Decision trees: the one grower, its split measures, pruning, and the way from a tree to rules."""
