"""What the model is told: the fixed prefix, the per-turn block and compaction."""
