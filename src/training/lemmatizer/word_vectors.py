"""Word vectors from unlabeled text, which give the tagger a word's typical contexts.

A word's row has its association with each context: a frequent word or an ending at a given offset.
The association is log(1 + P(context | word) / P(context)), a smooth form of positive pointwise
mutual information, and a truncated SVD reduces the rows (Levy, Goldberg and Dagan 2015). Near,
ordered contexts reflect a word's syntactic class more than its topic.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.linalg import svds

from ...kernels.arrays import Floats, Indices
from ...models.lemmatizer.tagger.features import Words

VECTOR_SIZE = 48
MAX_WORD_COUNT = 40_000  # The most frequent words get a vector.
CONTEXT_WORD_COUNTS = {-2: 100, -1: 500, 1: 500, 2: 100}  # By offset. Rarer words are one context.
ENDING_OFFSETS, ENDING_LENGTH = (-1, 1), 2
CONTEXT_SMOOTHING_POWER = 0.75
RELIABLE_WORD_COUNT = 30  # A less frequent word has less weight in the SVD.
SENTENCE_BOUNDARY = ""


class WordVectors(NamedTuple):
    words: list[str]  # Lowercase.
    vectors: Floats  # [word_count, size], with a root mean square of 1 in each row.


def compute_word_vectors(sentences: Sequence[Words]) -> WordVectors:
    tokens = [word.lower() for words in sentences for word in (*words, SENTENCE_BOUNDARY)]
    ranks = {word: rank for rank, (word, _) in enumerate(Counter(tokens).most_common())}
    token_ranks = np.fromiter(map(ranks.__getitem__, tokens), np.int64, len(tokens))
    _, ending_ids = np.unique([word[-ENDING_LENGTH:] for word in ranks], return_inverse=True)
    contexts = [(offset, token_ranks.clip(max=n)) for offset, n in CONTEXT_WORD_COUNTS.items()]
    contexts += [(offset, ending_ids[token_ranks]) for offset in ENDING_OFFSETS]
    counts = hstack([_count_pairs(token_ranks, np.roll(ids, -offset)) for offset, ids in contexts])
    cells = counts.tocsr()[:MAX_WORD_COUNT].tocoo()

    word_counts = cells.sum(1)[cells.row] / len(contexts)
    context_weights = cells.sum(0) ** CONTEXT_SMOOTHING_POWER
    context_probabilities = len(contexts) * context_weights[cells.col] / context_weights.sum()
    row_weights = np.sqrt(word_counts / RELIABLE_WORD_COUNT).clip(max=1)
    cells.data = row_weights * np.log1p(cells.data / word_counts / context_probabilities)
    size = min(VECTOR_SIZE, min(cells.shape) - 1)
    left_vectors, singular_values, _ = svds(cells.tocsr(), size, rng=0)
    vectors = left_vectors * np.sqrt(singular_values)
    vectors /= np.sqrt((vectors**2).mean(1, keepdims=True)).clip(np.finfo(np.float32).eps)
    return WordVectors(list(ranks)[:MAX_WORD_COUNT], vectors.astype(np.float32))


def _count_pairs(rows: Indices, columns: Indices) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)))
