"""What every model and verb shares: abilities, estimates, the call and the caller."""
