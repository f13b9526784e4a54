"""R's d, p and q functions. Each is a signature and its help, over the table that formulas use."""
