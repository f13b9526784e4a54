"""Only here so that a pickle from 0.1.0 gets a clear refusal."""
