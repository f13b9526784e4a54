"""Tests of several responses at once, and of repeated measures."""
