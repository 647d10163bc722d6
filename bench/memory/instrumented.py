"""The `hearth` command with other ranking weights or made-up vectors, or recording each search."""

import json
import os
import pickle
from pathlib import Path

import numpy as np

from hearth_cli.main import main
from hearth_common.search.keywords import terms_of
from hearth_common.wire.modelmgr import WordVectors
from hearth_memory.search import finder, ranker
from hearth_modelmgr.embedder import OnnxEmbedder

DIMENSIONS = 384

measure, embed, random = finder.measure, OnnxEmbedder.embed, np.random.default_rng(0)


def recorded(question, keywords, asked, pool):
    signals = measure(question, keywords, asked, pool)
    with Path(os.environ["BENCH_SIGNALS"]).open("ab") as file:
        pickle.dump(([row["message"] for row in pool.messages], signals.by_name), file)
    return signals


async def made_up(embedder, texts, *, bulk, words):
    """Queries are embedded as usual. What is stored has the real size, and takes as long to search."""
    if not bulk:
        return await embed(embedder, texts, bulk=bulk, words=words)
    by_word = [
        WordVectors(words=terms, signs=random.bytes(len(terms) * DIMENSIONS // 8))
        for terms in map(terms_of, texts)
    ]
    return random.standard_normal((len(texts), DIMENSIONS)).round(3).tolist(), by_word if words else []


if "BENCH_MADE_UP_VECTORS" in os.environ:
    OnnxEmbedder.embed = made_up
if weights := os.environ.get("BENCH_WEIGHTS"):
    ranker.WEIGHTS = json.loads(weights)
if "BENCH_SIGNALS" in os.environ:
    finder.measure = recorded
main()
