"""What every layer shares: errors, limits, options, and R's way with numbers and text."""
