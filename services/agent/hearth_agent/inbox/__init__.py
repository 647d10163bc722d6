"""Work that runs while the owner is away, and telling them of it."""
