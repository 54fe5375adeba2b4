"""Tables: reading them, and the one place where cell text becomes typed columns."""
