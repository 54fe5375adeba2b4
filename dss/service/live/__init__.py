"""Which version of each rule set is live: the files, the history, and the workers' agreement on them."""
