"""What is in a sample."""
