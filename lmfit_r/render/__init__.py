"""Numbers and tables to R's text, to exports and to figures."""
