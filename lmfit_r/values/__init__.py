"""R's vectors, factors and times, from any table."""
