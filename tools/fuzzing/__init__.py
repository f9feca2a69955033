"""What tools/fuzz starts from."""
