"""Formula text to terms and labels, and R's expressions to values. Nothing is run as Python."""
