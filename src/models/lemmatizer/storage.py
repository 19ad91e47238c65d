"""Saving and loading a lemmatizer's components. An unknown or missing stored key is an error."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...data.files import StrPath
from ...errors import MouvanceError
from ...kernels.arrays import Indices
from ...kernels.device import choose_device
from ..store.card import Card
from ..store.directory import (
    ArrayDocument,
    StoredModel,
    find_model,
    load_model,
    read_config,
    read_stored_array,
)
from ..store.validation import check_stored_keys
from .alphabet import Alphabet
from .architecture import Architecture
from .lexicon import Lexicon
from .lexicon_tables import LexiconTables, hash_forms
from .migrations import (
    FORMAT_2_PRIOR_TAG_WEIGHTS,
    FORMAT_2_PRIOR_WEIGHTS,
    migrate_lexicon,
    migrate_model,
)
from .multiword.splitter import TokenSplitter
from .networks.registry import DECODERS, ENCODERS
from .reranker.mlp import RerankerMLP
from .reranker.model import Reranker
from .tagger.network import Tagger, TaggerArchitecture
from .transducer import Transducer, get_transducer_class
from .weights import Tensors, export_weights, import_weights

MODEL_KIND = "lemmatizer"
TAGGER_PREFIX, HASHED_CONTEXT_TENSOR = "tagger.", "context"
# The attributes of a reranker that are stored as they are, and that do not depend on its features.
RERANKER_SETTINGS = (
    "settled_count",
    "settled_fraction",
    "tagger_scope",
    "uses_listed_lemmas",
    "tag_lemma_count",
    "context_overrides",
)


def save_components(
    transducer: Transducer,
    reranker: Reranker | None,
    splitter: TokenSplitter | None,
    directory: StrPath,
    card: Card,
    half_precision: bool,
) -> None:
    tensors = export_weights(transducer.network, half_precision)
    documents: dict[str, Any] = {"vocabulary": transducer.alphabet.characters}
    if splitter:
        documents["splitter"] = splitter.to_document()
    if reranker:
        documents["lexicon"] = ArrayDocument(reranker.lexicon.tables.to_arrays())
        documents["reranker"] = {name: getattr(reranker, name) for name in RERANKER_SETTINGS} | {
            "weights": reranker.weights,
            "mlp": reranker.mlp and reranker.mlp.to_document(list(reranker.weights)),
            "tag_weights": reranker.tag_weights,
        }
        if reranker.hashed_context is not None:
            dtype = np.float16 if half_precision else np.float32
            tensors[HASHED_CONTEXT_TENSOR] = reranker.hashed_context.astype(dtype)
        if tagger := reranker.tagger:
            tensors |= export_weights(tagger, half_precision, TAGGER_PREFIX)
            documents["tagger"] = {
                "architecture": asdict(tagger.architecture),
                "features": tagger.features,
                "classes": tagger.classes,
                "pretrained_size": tagger.pretrained_size,
            }
    settings = asdict(transducer.architecture)
    StoredModel(MODEL_KIND, settings, tensors, card, documents).save(directory)


def load_components(model: StrPath) -> tuple[Transducer, Reranker | None, TokenSplitter | None]:
    directory = find_model(model)
    stored_model = load_model(directory, MODEL_KIND)
    with _name_model_in_errors(directory):
        stored_model = migrate_model(stored_model)
    tensors, documents = dict(stored_model.tensors), dict(stored_model.documents)
    splitter = None
    if (document := documents.pop("splitter", None)) is not None:
        check_stored_keys(directory, "splitter field", document, _list_fields(TokenSplitter))
        splitter = TokenSplitter(**document)
    expected_documents = ["vocabulary"]
    if len(documents) > 1:
        expected_documents += ["lexicon", "reranker", *documents.keys() & {"tagger"}]
    check_stored_keys(directory, "document", documents, expected_documents)
    check_stored_keys(directory, "setting", stored_model.settings, _list_fields(Architecture))
    architecture, alphabet = (
        Architecture(**stored_model.settings),
        Alphabet(documents["vocabulary"]),
    )
    with _name_model_in_errors(directory):
        transducer = get_transducer_class(architecture)(architecture, alphabet)
        encoder_config = ENCODERS.complete_config(architecture.encoder)
        decoder_config = DECODERS.complete_config(architecture.decoder)
    check_stored_keys(directory, "encoder option", architecture.encoder, encoder_config)
    check_stored_keys(directory, "decoder option", architecture.decoder, decoder_config)
    reranker = _load_reranker(directory, documents, tensors) if "reranker" in documents else None
    import_weights(directory, transducer.network, tensors)
    transducer.network.to(choose_device())
    return transducer, reranker, splitter


def read_form_hashes(directory: Path) -> Indices:
    """Return `LexiconTables.form_hashes`. Only a model of an earlier format is read in full."""
    if "lexicon.json" in read_config(directory)["sha256"]:
        return np.sort(hash_forms(load_model(directory).documents["lexicon"]["forms"]))
    return read_stored_array(directory, "lexicon", "form_hashes").astype(np.int64)


def _load_reranker(directory: Path, documents: Mapping[str, Any], tensors: Tensors) -> Reranker:
    """Build the reranker, and remove its tensors from `tensors`."""
    check_keys, document = partial(check_stored_keys, directory), documents["reranker"]
    arrays = migrate_lexicon(directory, documents["lexicon"])
    check_keys("lexicon field", arrays, _list_fields(LexiconTables))
    check_keys("reranker field", document, [*RERANKER_SETTINGS, "weights", "mlp", "tag_weights"])
    hashed_context = tensors.pop(HASHED_CONTEXT_TENSOR, None)
    reranker = Reranker(
        Lexicon(LexiconTables.from_arrays(arrays)),
        _load_tagger(directory, documents["tagger"], tensors) if "tagger" in documents else None,
        hashed_context=None if hashed_context is None else hashed_context.astype(np.float32),
        **{name: document[name] for name in RERANKER_SETTINGS},
    )
    # The new reranker has a weight for exactly the features that it computes. None stands for
    # weights that format 2 did not fit.
    feature_names = list(reranker.weights)
    if (weights := document["weights"]) is None:
        weights = {name: [FORMAT_2_PRIOR_WEIGHTS.get(name, 0.0)] * 2 for name in feature_names}
    check_keys("reranker feature", weights, feature_names)
    reranker.weights = {name: weights[name] for name in feature_names}
    if (mlp := document["mlp"]) is not None:
        check_keys("hidden layer field", mlp, ["features", "bias", "output"])
        check_keys("hidden layer feature", mlp["features"], feature_names)
        reranker.mlp = RerankerMLP.from_document(mlp, feature_names)
    check_keys("tag layer", document["tag_weights"], reranker.tag_weights)
    for layer, weights in document["tag_weights"].items():
        names = list(reranker.tag_weights[layer])
        if weights is None:
            weights = {name: FORMAT_2_PRIOR_TAG_WEIGHTS.get(name, 0.0) for name in names}
        check_keys(f"{layer} feature", weights, names)
        reranker.tag_weights[layer] = weights
    return reranker


def _load_tagger(directory: Path, document: dict[str, Any], tensors: Tensors) -> Tagger:
    expected_fields = ["architecture", "features", "classes", "pretrained_size"]
    check_stored_keys(directory, "tagger field", document, expected_fields)
    settings = document["architecture"]
    check_stored_keys(directory, "tagger setting", settings, _list_fields(TaggerArchitecture))
    tagger = Tagger(
        TaggerArchitecture(**settings),
        document["features"],
        document["classes"],
        document["pretrained_size"],
    )
    names = [name for name in tensors if name.startswith(TAGGER_PREFIX)]
    import_weights(directory, tagger, {name: tensors.pop(name) for name in names}, TAGGER_PREFIX)
    return tagger.to(choose_device())


@contextmanager
def _name_model_in_errors(directory: Path) -> Iterator[None]:
    try:
        yield
    except MouvanceError as error:
        raise MouvanceError(f"cannot load the model in {directory}: {error}") from error


def _list_fields(dataclass_type: type) -> list[str]:
    return [field.name for field in fields(dataclass_type)]
