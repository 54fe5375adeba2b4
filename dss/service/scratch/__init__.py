"""Tables and runs, in a private folder that the workers share and that goes when the service stops."""
