"""What is done to a fit. A verb asks for an ability, never for a class."""
