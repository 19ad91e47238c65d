"""Converting a lemmatizer stored in format 1 or 2 to the current format, in memory.

A key that no earlier format had is left as it is, so that loading reports it. The format is
recognized by its keys, because release 0.2.0 labelled a packaged model of format 1 as format 2.
"""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ...data.sentences import MSD, POS
from ...errors import MouvanceError
from ..store.directory import ArrayDocument, StoredModel
from ..store.validation import check_stored_keys
from .lexicon_counts import LexiconCounts
from .lexicon_tables import Arrays, LexiconTables
from .reranker.hashed_context import HASHED_CONTEXT_FEATURES
from .reranker.model import ALL_TOKENS
from .tagger.agreement import TYPE_CONDITIONS
from .tagger.features import TAG_LAYERS

FORMAT_1_SETTINGS = {"hybrid": False, "neighbour_letters": 16, "normalizes": False}
FORMAT_2_TAGGER_ARCHITECTURE = {"letter_filters": 0, "feedback": False}
_FORMAT_1_LEXICON = {"analyses": {}, "capitalised": {}, "uncapitalised": {}, "verbatim": False}
_FORMAT_1_RERANKER = {
    "settled_count": 5,
    "settled_share": 0.98,
    "interactions": {},
    "tag_weights": {},
    "precedents": {},
}
_FORMAT_2_RERANKER = {"tagger_scope": ALL_TOKENS, "uses_listed_lemmas": False, "tag_lemma_count": 1}
# The weights that format 2 used where nothing was fitted. All other weights were 0.
FORMAT_2_PRIOR_WEIGHTS = {
    "bias": 1.0,
    "search_log_probability": 0.3,
    "search_probability": 0.3,
    "is_network_skipped": 2.0,
    "rescorer_log_probability": 0.4,
    "is_lemma_seen": 1.0,
    "lemma_log_count": 0.1,
    "is_lemma_listed": 1.0,
    "listed_lemma_log_count": 0.1,
    "is_pair_seen": 4.0,
    "pair_log_count": 0.3,
    "pair_fraction_of_form": 1.0,
    "form_log_count": -0.3,
    "is_variant_seen": 1.0,
    "paradigm_similarity": 1.0,
    "has_non_initial_capital": -2.0,
    "casing_log_fraction": 0.5,
    "mid_sentence_casing_log_fraction": 1.0,
    "lowercase_form_casing_log_fraction": 1.0,
    "tagger_lemma_log_probability": 0.5,
    "tagger_rule_log_probability": 0.2,
    "tagger_capital_log_probability": 0.3,
    "pos_pair_agreement": 0.2,
    "pos_lemma_agreement": 0.2,
    "pos_ending_agreement": 0.1,
}
FORMAT_2_PRIOR_TAG_WEIGHTS = {"tagger": 1.0, "pair": 0.3, "lemma": 0.3, "ending": 0.1, POS: 1.0}
_DOCUMENT_KEYS = {
    "lexicon": {
        "words": "listed_lemmas",
        "capitalised": "mid_sentence_lemmas",
        "uncapitalised": "capitalised_lemmas",
        "verbatim": "has_verbatim_lemmas",
    },
    "reranker": {
        "settled_share": "settled_fraction",
        "interactions": "mlp",
        "precedents": "context_overrides",
    },
    "tagger": {"shape": "architecture", "known": "features", "frozen": "pretrained_size"},
}
_FEATURE_NAMES = {
    "constant": "bias",
    "network's log-probability": "search_log_probability",
    "network's probability": "search_probability",
    "not proposed": "is_not_proposed",
    "not asked": "is_network_skipped",
    "decoder's log-probability": "rescorer_log_probability",
    "decoder's probability": "rescorer_probability",
    "decoder's best log-probability": "max_rescorer_log_probability",
    "lemma seen": "is_lemma_seen",
    "lemma's log-count": "lemma_log_count",
    "lemma listed": "is_lemma_listed",
    "lemma's log-count in the list": "listed_lemma_log_count",
    "share that is a known tail": "known_suffix_fraction",
    "pair seen": "is_pair_seen",
    "pair's log-count": "pair_log_count",
    "pair's share of the form": "pair_fraction_of_form",
    "form's log-count": "form_log_count",
    "form's length": "form_length",
    "same as the form": "equals_form",
    "letters gained": "length_increase",
    "letters lost": "length_decrease",
    "seen in another spelling": "is_variant_seen",
    "log-count in other spellings": "variant_log_count",
    "similarity to the lemma's forms": "paradigm_similarity",
    "log-count of the lemma's forms": "paradigm_log_size",
    "rule seen": "is_rule_seen",
    "rule's log-count": "rule_log_count",
    "capital": "is_capitalised",
    "capital in both": "are_both_capitalised",
    "capitals inside": "has_non_initial_capital",
    "capitals' log-share of the lemma": "casing_log_fraction",
    "capitals' log-share of inner capitals": "mid_sentence_casing_log_fraction",
    "capitals' log-share of small forms": "lowercase_form_casing_log_fraction",
    "verbatim": "is_verbatim",
    "verbatim fragment": "is_verbatim_fragment",
    "tagger's lemma": "tagger_lemma_log_probability",
    "tagger knows the lemma": "has_tagger_lemma_class",
    "tagger's probability of the lemma": "tagger_lemma_probability",
    "tagger's rule": "tagger_rule_log_probability",
    "tagger knows the rule": "has_tagger_rule_class",
    "tagger's probability of the rule": "tagger_rule_probability",
    "tagger's capital": "tagger_capital_log_probability",
    "tagger's inner capital": "tagger_mid_sentence_capital_log_probability",
    "pos agrees with the pair": "pos_pair_agreement",
    "pos agrees with the lemma": "pos_lemma_agreement",
    "pos agrees with the ending": "pos_ending_agreement",
    "log-probability in context": "context_log_probability",
}
# The first pattern that matches a tensor's name rewrites it.
_TENSOR_NAMES = {
    r"^tagger\.onward\.": "tagger.forward_lstms.",
    r"^tagger\.backward\.": "tagger.backward_lstms.",
    r"^(tagger\.heads\.\w+)\.whole\.": r"\1.linear.",
    r"^(tagger\.heads\.\w+)\.parts$": r"\1.part_weights",
    r"^decoder\.distance$": "decoder.rescorer.position_bias",
    r"^decoder\.": "decoder.rescorer.",
    r"^score\.": "decoder.attention.",
    r"^(generator|normalizer|embedding|cells|combine)\.": r"decoder.\1.",
}


def migrate_model(model: StoredModel) -> StoredModel:
    if "network" not in model.settings:
        return model
    if "hybrid" not in model.settings:
        model = _migrate_from_format_1(model)
    documents = {
        name: _rename_keys(document, _DOCUMENT_KEYS[name]) if name in _DOCUMENT_KEYS else document
        for name, document in model.documents.items()
    }
    if "architecture" in documents.get("tagger", {}):
        tagger = documents["tagger"]
        tagger["architecture"] = FORMAT_2_TAGGER_ARCHITECTURE | tagger["architecture"]
    if "reranker" in documents:
        documents["reranker"] = _FORMAT_2_RERANKER | documents["reranker"]
        tagger_heads = documents.get("tagger", {}).get("classes", {})
        _migrate_reranker(
            documents["reranker"], [layer for layer in TAG_LAYERS if layer in tagger_heads]
        )
    return replace(
        model,
        settings=migrate_network_settings(model.settings),
        tensors={migrate_tensor_name(name): array for name, array in model.tensors.items()},
        documents=documents,
    )


def migrate_lexicon(directory: Path, document: dict[str, Any]) -> Arrays:
    """Pack a lexicon that is stored as JSON. `migrate_model` has renamed its keys."""
    if isinstance(document, ArrayDocument):
        return document
    expected_keys = [field.name for field in fields(LexiconCounts)]
    check_stored_keys(directory, "lexicon field", document, expected_keys)
    return LexiconTables.from_counts(LexiconCounts(**document)).to_arrays()


def migrate_network_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Replace the flags `network` and `hybrid` of format 2 with an encoder and a decoder."""
    settings = dict(settings)
    network, is_hybrid = settings.pop("network"), settings.pop("hybrid")
    if network not in ("brnn", "ctc"):
        raise MouvanceError(f"the stored setting network must be brnn or ctc, got {network!r}")
    if settings.get("joined"):  # Format 2 then ignored the other flags.
        decoder, settings["normalizes"] = "attention", False
    else:
        decoder = "ctc" if network == "ctc" else "hybrid" if is_hybrid else "attention"
    return {"encoder": {"name": "bilstm"}, "decoder": {"name": decoder}, **settings}


def migrate_tensor_name(name: str) -> str:
    for pattern, replacement in _TENSOR_NAMES.items():
        if re.match(pattern, name):
            return re.sub(pattern, replacement, name)
    return name


def _migrate_from_format_1(model: StoredModel) -> StoredModel:
    """Format 1 has the reranker's weights in one tensor: for seen forms, then for unseen ones."""
    tensors, documents = dict(model.tensors), dict(model.documents)
    if "lexicon" in documents and "evidence" in tensors:
        weights = tensors.pop("evidence").reshape(2, -1).T.tolist()
        documents["lexicon"] = _FORMAT_1_LEXICON | documents["lexicon"]
        documents["reranker"] = _FORMAT_1_RERANKER | {
            "weights": dict(zip(HASHED_CONTEXT_FEATURES, weights, strict=True))
        }
    settings = FORMAT_1_SETTINGS | model.settings
    return replace(model, settings=settings, tensors=tensors, documents=documents)


def _migrate_reranker(document: dict[str, Any], tag_layers: list[str]) -> None:
    """Rename the features, and add later ones with the weight 0. Unfitted weights become None."""
    new_features = []
    if "weights" in document:
        weights = _rename_keys(document["weights"], _FEATURE_NAMES)
        priors = {name: [weight] * 2 for name, weight in FORMAT_2_PRIOR_WEIGHTS.items()}
        if "pos_pair_agreement" in weights:
            new_features = [f"pos_{condition}_agreement" for condition in TYPE_CONDITIONS]
        zeros = {name: [0.0, 0.0] for name in new_features}
        document["weights"] = None if weights == priors else zeros | weights
    if mlp := document.get("mlp"):
        zeros = {name: [0.0] * len(mlp.get("bias", ())) for name in new_features}
        features = _rename_keys(mlp.get("features", {}), _FEATURE_NAMES)
        document["mlp"] = mlp | {"features": zeros | features}
    elif "mlp" in document:
        document["mlp"] = None
    if "tag_weights" in document:
        tag_weights = document["tag_weights"]
        for layer, weights in tag_weights.items():
            has_parts = layer == MSD and POS in weights
            new_features = [*TYPE_CONDITIONS, *(["lemma_parts"] if has_parts else [])]
            tag_weights[layer] = dict.fromkeys(new_features, 0.0) | weights
        document["tag_weights"] = dict.fromkeys(tag_layers) | tag_weights


def _rename_keys(mapping: Mapping[str, Any], new_keys: Mapping[str, str]) -> dict[str, Any]:
    return {new_keys.get(key, key): value for key, value in mapping.items()}
