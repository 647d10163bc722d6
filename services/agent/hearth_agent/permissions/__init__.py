"""What needs the owner's word, and the answers that are remembered."""
