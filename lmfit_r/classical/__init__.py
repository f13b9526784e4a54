"""Tests that need no model."""
