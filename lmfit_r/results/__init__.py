"""The types of results: objects that print as R does. Nothing here knows a model."""
