"""Data to a model frame, and a frame to coded columns that `predict` can replay."""
