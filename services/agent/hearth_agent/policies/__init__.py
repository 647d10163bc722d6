"""How a model is asked for its next step, by its measured profile."""
