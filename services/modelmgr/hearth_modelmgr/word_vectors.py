"""One pass of a mean-pooled embedder, which gives a vector for the text and one for each telling word."""

from collections import defaultdict
from typing import cast

import numpy as np
from fastembed import TextEmbedding
from fastembed.text.onnx_embedding import OnnxTextEmbedding

from hearth_common.search.keywords import is_telling
from hearth_common.wire.modelmgr import WordVectors


def embed_with_words(embedder: TextEmbedding, text: str) -> tuple[list[float], WordVectors]:
    model = cast(OnnxTextEmbedding, embedder.model)
    (encoding,) = model.tokenize([text])
    ids = np.array([encoding.ids])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    assert model.model is not None, "it is loaded with the embedder"
    tokens = model.model.run(None, inputs)[0][0]
    pieces: dict[int, list[int]] = defaultdict(list)
    for place, word in enumerate(encoding.word_ids):
        if word is not None:
            pieces[word].append(place)
    offsets, places_of = encoding.offsets, defaultdict[str, list[int]](list)
    for places in pieces.values():
        if is_telling(spelled := text[offsets[places[0]][0] : offsets[places[-1]][1]].casefold()):
            places_of[spelled] += places
    members = np.zeros((len(places_of), len(tokens)), np.float32)
    for row, places in enumerate(places_of.values()):
        members[row, places] = 1
    whole = tokens.mean(axis=0)
    by_word = WordVectors(words=list(places_of), signs=np.packbits(members @ tokens > 0).tobytes())
    return (whole / np.linalg.norm(whole)).tolist(), by_word
