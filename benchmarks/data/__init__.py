"""Public and simulated inputs, with their truth."""
