"""Where a community came from."""
