"""Jobs. Each is a row in its owner's database; a queue only carries its id to a worker."""
