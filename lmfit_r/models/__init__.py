"""A file for each kind of fit."""
