"""The public functions. Each joins a computation to a result object."""
