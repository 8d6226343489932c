"""Other tools, each behind a small interface."""
