"""Heavy work. `offload` runs it in other processes, and none of it changes what is live."""
