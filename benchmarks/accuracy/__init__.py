"""What `make accuracy` prints."""
