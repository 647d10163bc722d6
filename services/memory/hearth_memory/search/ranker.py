"""Orders a pool's messages by a weighted sum of their signals. The memory benchmark fits the weights."""

import json
from importlib.resources import files

import numpy as np

from hearth_memory.search.signals import Signals, Values

WEIGHTS: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_bytes())


def scores_of(signals: Signals) -> Values:
    """A difference of 1 makes a message e times as likely to hold the answer."""
    return np.asarray(sum(weight * signals.by_name[name] for name, weight in WEIGHTS.items()))
