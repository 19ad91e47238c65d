"""The keys under which a verse encoder is stored, and a loader that verifies them."""

from ...data.files import StrPath
from ..store.directory import StoredModel, find_model, load_model
from ..store.validation import check_stored_keys
from .rules import Scoring

KIND = "verse_encoder"

_SETTING_KEYS = ("scoring", "alpha")
_DOCUMENT_KEYS = ("common_words",)
# The alphabet, and the state dict of `LetterNetwork`.
_TENSOR_KEYS = (
    "alphabet",
    "distances",
    "features.weight",
    "hidden.weight",
    "hidden.bias",
    "costs.weight",
    "costs.bias",
    "content.weight",
    "content.bias",
)


def load_stored_encoder(model: StrPath) -> StoredModel:
    """Read a verse encoder's files. Raise MouvanceError if a stored key is missing or unknown."""
    directory = find_model(model)
    stored_model = load_model(directory, KIND)
    settings = stored_model.settings
    check_stored_keys(directory, "setting", settings, _SETTING_KEYS)
    check_stored_keys(directory, "scoring setting", settings["scoring"], Scoring._fields)
    check_stored_keys(directory, "tensor", stored_model.tensors, _TENSOR_KEYS)
    check_stored_keys(directory, "document", stored_model.documents, _DOCUMENT_KEYS)
    return stored_model
