"""Finding and reading notes, always through one caller's `View`."""
