"""Numbers and tables to R's text and to exports. Nothing here knows a model."""
