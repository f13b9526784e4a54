"""The likelihoods of an outcome with several categories, and their maxima."""
