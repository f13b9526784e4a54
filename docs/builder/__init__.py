"""What turns the manual and the docstrings into the site. `docs/build.sh` runs it."""
