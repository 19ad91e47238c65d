"""Frozen word vectors from a pretrained encoder such as multilingual BERT, for the tagger."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ....data.sentences import split_into_chunks
from ....errors import MouvanceError, import_extra
from ....kernels.device import choose_device, has_cpu_bfloat16

AVERAGED_LAYER_COUNT = 4  # A word is the mean of its subwords in the last layers, as in UDPipe 2.
MAX_SPAN_LENGTH = 64  # In words, which stays within the usual limit of 512 subwords.
BATCH_SIZE = 32


@lru_cache(maxsize=1)
def load_pretrained_encoder(name: str) -> tuple[Any, Any]:
    """Return the tokenizer and the model that `transformers` knows as `name`."""
    transformers = import_extra("transformers", "transformers")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        return tokenizer, transformers.AutoModel.from_pretrained(name).eval()
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise MouvanceError(f"cannot load model.tagger.encoder={name}: {cause}") from error


@torch.no_grad()
def compute_pretrained_vectors(name: str, sentences: Sequence[Sequence[str]]) -> Tensor:
    """Return a vector with mean 0 and variance 1 for every token, [token_count, size]."""
    tokenizer, encoder = load_pretrained_encoder(name)
    device = choose_device()
    encoder.to(device)
    spans = [
        list(words[span])
        for words in sentences
        for span in split_into_chunks(len(words), MAX_SPAN_LENGTH)
    ]
    order = sorted(range(len(spans)), key=lambda index: len("".join(spans[index])))
    span_vectors = {}
    for rows in split_into_chunks(len(order), BATCH_SIZE):
        batch = [spans[index] for index in order[rows]]
        inputs = tokenizer(
            batch, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
        )
        with torch.autocast("cpu", enabled=has_cpu_bfloat16()):
            layers = encoder(**inputs.to(device), output_hidden_states=True).hidden_states
        subword_vectors = torch.stack(layers[-AVERAGED_LAYER_COUNT:]).mean(0).float().cpu()
        for row, index in enumerate(order[rows]):
            word_indices = torch.tensor([-1 if i is None else i for i in inputs.word_ids(row)])
            membership = word_indices == torch.arange(len(spans[index]))[:, None]
            span_vectors[index] = membership.float() @ subword_vectors[row]
    sums = torch.cat([span_vectors[index] for index in range(len(spans))])
    return functional.layer_norm(sums, sums.shape[1:])
