"""`equation`: the fitted equation, with the constants that a prediction needs."""
