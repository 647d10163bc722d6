"""`hearth eval`: cases with checkable outcomes, run against a model in a scratch home."""
