"""Converting an OpenNMT-py RNN checkpoint, such as the lemmatizer paper's `agricola.pt`."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ....data.files import StrPath
from ....errors import MouvanceError
from ...store.card import Card
from ..alphabet import Alphabet
from ..architecture import Architecture
from ..lemmatizer import Lemmatizer
from ..transducer import ChunkTransducer
from .unpickler import read_checkpoint

# OpenNMT-py's names for the special symbols, in `Alphabet`'s order. The paper joins words with _.
SPECIAL_TOKENS = ["<blank>", "<s>", "</s>", "<unk>", "_"]
PADDING_TOKEN_PREFIX = "averyunlikelytoken"  # Version 3 pads its vocabularies with such tokens.
MASKED_BIAS = -1e4  # The output bias of a symbol that is not in the target vocabulary.
MAX_ERROR_LENGTH = 200

REQUIRED_OPTIONS = {
    "encoder_type": "brnn",
    "decoder_type": "rnn",
    "rnn_type": "LSTM",
    "global_attention": "general",
    "global_attention_function": "softmax",
    "generator_function": "softmax",
    "input_feed": 1,
    "bridge": False,
    "copy_attn": False,
    "coverage_attn": False,
    "context_gate": None,
    "position_encoding": False,
}
TENSOR_PREFIXES = {
    "encoder.embeddings.make_embedding.emb_luts.0.": "encoder.embedding.",
    "decoder.embeddings.make_embedding.emb_luts.0.": "decoder.embedding.",
    "encoder.rnn.": "encoder.lstm.",
    "decoder.rnn.layers.": "decoder.cells.",
    "decoder.attn.linear_in.": "decoder.attention.",
    "decoder.attn.linear_out.": "decoder.combine.",
}
SOURCE_EMBEDDING, TARGET_EMBEDDING = "encoder.embedding.weight", "decoder.embedding.weight"
# The weight matrices that take each embedding as their input.
EMBEDDING_CONSUMERS = {
    SOURCE_EMBEDDING: ["encoder.lstm.weight_ih_l0", "encoder.lstm.weight_ih_l0_reverse"],
    TARGET_EMBEDDING: ["decoder.cells.0.weight_ih"],
}


def import_opennmt(checkpoint: StrPath, directory: StrPath, chunk: int = 3) -> None:
    """Convert an OpenNMT-py checkpoint of the lemmatizer paper's network to a model directory.

    Args:
        checkpoint: The `.pt` file. No code that it names is run.
        directory: The model directory to write.
        chunk: The number of words per example that the checkpoint was trained on.

    Raises:
        MouvanceError: If the file is missing or damaged, or holds another architecture.

    Example:
        >>> import_opennmt("agricola.pt", "agricola", chunk=3)
    """
    contents = read_checkpoint(Path(checkpoint))
    try:
        transducer = _build_transducer(contents, chunk)
    except (KeyError, AttributeError, TypeError, IndexError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:MAX_ERROR_LENGTH]
        raise MouvanceError(f"{checkpoint} is not an OpenNMT-py RNN model: {cause}") from error
    except ValueError as error:
        raise MouvanceError(f"{checkpoint} is not the paper's network: {error}") from error
    name = Path(checkpoint).name
    card = Card(name, "that of the checkpoint", f"mouvance import-opennmt {name} --chunk {chunk}")
    Lemmatizer(transducer, None).save(directory, card)


def _build_transducer(contents: dict[str, Any], chunk: int) -> ChunkTransducer:
    options = contents["opt"].state
    for name, required_value in REQUIRED_OPTIONS.items():
        if options.get(name, required_value) != required_value:
            raise ValueError(f"the option {name} must be {required_value}, got {options[name]}")
    source_tokens, target_tokens = (
        _list_tokens(contents["vocab"][side]) for side in ("src", "tgt")
    )
    ordinary_tokens = {*source_tokens, *target_tokens} - {*SPECIAL_TOKENS}
    characters = sorted(
        token for token in ordinary_tokens if not token.startswith(PADDING_TOKEN_PREFIX)
    )
    if long_tokens := [token for token in characters if len(token) > 1]:
        raise ValueError(f"each token must be a single character, got {long_tokens[0]!r}")
    weights = {_rename_tensor(name): tensor.float() for name, tensor in contents["model"].items()}
    for name, tensor in contents["generator"].items():
        weights[f"decoder.generator.{name.rpartition('.')[2]}"] = tensor.float()

    symbols = SPECIAL_TOKENS + characters
    weights[SOURCE_EMBEDDING] = _reorder_rows(weights[SOURCE_EMBEDDING], source_tokens, symbols)
    for name in (TARGET_EMBEDDING, "decoder.generator.weight", "decoder.generator.bias"):
        weights[name] = _reorder_rows(weights[name], target_tokens, symbols)
    weights["decoder.generator.bias"][[symbol not in target_tokens for symbol in symbols]] = (
        MASKED_BIAS
    )
    if len(symbols) < weights[TARGET_EMBEDDING].size(1):
        fold_embeddings(weights)

    architecture = Architecture(
        encoder={"name": "bilstm"},
        decoder={"name": "attention"},
        chunk=chunk,
        neighbour_letters=1,  # A joined network reads whole words.
        embedding=weights[TARGET_EMBEDDING].size(1),
        hidden=weights["decoder.attention.weight"].size(0),
        layers=sum(
            name.startswith("decoder.cells.") and name.endswith("weight_ih") for name in weights
        ),
        dropout=0.3,  # This and `beam` are OpenNMT-py's defaults.
        beam=5,
        joined=True,
        normalizes=False,
    )
    transducer = ChunkTransducer(architecture, Alphabet(characters))
    transducer.network.load_state_dict(weights)
    return transducer


def fold_embeddings(weights: dict[str, Tensor]) -> None:
    """Multiply each embedding table into the matrices that consume it, and make it one-hot.

    The output is unchanged, and cheaper to compute if the table has more columns than rows.
    """
    for embedding_name, consumer_names in EMBEDDING_CONSUMERS.items():
        table = weights[embedding_name]
        for name in consumer_names:
            embedding_columns, other_columns = weights[name].tensor_split([table.size(1)], dim=1)
            weights[name] = torch.cat([embedding_columns @ table.T, other_columns], 1)
        weights[embedding_name] = torch.eye(len(table))


def _list_tokens(vocabulary: Any) -> list[str]:
    if isinstance(vocabulary, list):  # Version 3. Earlier versions store a torchtext field.
        return vocabulary
    return vocabulary.state["fields"][0][1].state["vocab"].state["itos"]


def _rename_tensor(name: str) -> str:
    for opennmt_prefix, prefix in TENSOR_PREFIXES.items():
        name = name.replace(opennmt_prefix, prefix)
    return name


def _reorder_rows(table: Tensor, tokens: list[str], symbols: list[str]) -> Tensor:
    """Return the row of `table` for each of `symbols`, or that of <unk> if `tokens` lacks it."""
    return table[[tokens.index(symbol if symbol in tokens else "<unk>") for symbol in symbols]]
