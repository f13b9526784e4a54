"""R's syntax, term algebra and evaluator. Nothing is run as Python."""
