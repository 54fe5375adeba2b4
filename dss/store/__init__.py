"""What the service remembers: every version that went live, and the decision log."""
