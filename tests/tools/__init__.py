"""Scripts that need R, and the helpers that the tests share with them."""
