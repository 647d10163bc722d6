"""What is derived from the files, and keeping it in step with them."""
