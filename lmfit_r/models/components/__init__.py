"""Principal components: `prcomp`, and its plots."""
