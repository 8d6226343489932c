"""Which references a sequence resembles, and where."""
