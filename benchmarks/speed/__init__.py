"""What `make benchmark` prints."""
