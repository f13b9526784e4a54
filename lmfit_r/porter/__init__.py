"""Porting R scripts and lectures to Python."""
