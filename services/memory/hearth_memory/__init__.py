"""What was said, stored verbatim; the facts drawn from it; and the search over both."""
