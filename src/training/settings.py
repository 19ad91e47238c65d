"""Typed settings. A config's `_target_` names a dataclass, whose fields are its schema."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hydra.utils import get_class
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from ..errors import MouvanceError

# A setting for which OmegaConf accepts null. Its job replaces that with a value before using it.
if TYPE_CHECKING:
    AutomaticInt = int
    AutomaticFloat = float
else:
    AutomaticInt, AutomaticFloat = int | None, float | None


@dataclass
class TrainSettings:
    model: Any
    data: Any
    trainer: Any
    logger: Any
    chunk: int
    seed: int
    output_dir: str
    resume: bool


@dataclass
class SuiteSettings(TrainSettings):
    task: Any


@dataclass
class EvaluateSettings:
    task: Any
    logger: Any
    seed: int
    output_dir: str
    data: Any = None


def build_settings(config: DictConfig, schema: type | None = None, prefix: str = "") -> Any:
    """Validate `config` against `schema` or its `_target_`, and build that dataclass.

    Each nested config that has a `_target_` is built too. `prefix` precedes the keys in errors.
    """
    keys = [str(key) for key in config if key != "_target_"]
    try:
        values = {key: _resolve_value(config[key]) for key in keys}
        structure = OmegaConf.structured(schema or _get_target_class(config["_target_"], prefix))
        settings = OmegaConf.to_object(OmegaConf.merge(structure, values))
    except MissingMandatoryValue as error:
        raise MouvanceError(f"{error.full_key} is required: add {error.full_key}=…") from error
    except OmegaConfBaseException as error:
        cause = str(error).splitlines()[0]
        raise MouvanceError(f"{prefix}{error.full_key}: {cause}") from error
    for key in keys:
        if isinstance(config[key], DictConfig) and "_target_" in config[key]:
            setattr(settings, key, build_settings(config[key], prefix=f"{prefix}{key}."))
    return settings


def check_setting(name: str, value: object, is_valid: bool, expected: str) -> None:
    """Raise a MouvanceError that names the setting and its value, unless `is_valid`."""
    if not is_valid:
        raise MouvanceError(f"{name} must be {expected}, got {value}")


def check_minimum(group: str, settings: object, names: Iterable[str], minimum: float) -> None:
    """Check that each named attribute of `settings` is None or at least `minimum`."""
    for name in names:
        value = getattr(settings, name)
        check_setting(f"{group}.{name}", value, value is None or value >= minimum, f">= {minimum}")


def check_rates(group: str, settings: object, names: Iterable[str]) -> None:
    """Check that each named attribute of `settings` is None, or at least 0 and below 1."""
    for name in names:
        value = getattr(settings, name)
        check_setting(f"{group}.{name}", value, value is None or 0 <= value < 1, ">= 0 and < 1")


def _get_target_class(import_path: str, prefix: str) -> type:
    try:
        return get_class(import_path)
    except ImportError as error:
        raise MouvanceError(
            f"{prefix}_target_ must be an importable class, got {import_path}; the YAML files in "
            "mouvance's conf/ have the paths of its own classes"
        ) from error


def _resolve_value(value: Any) -> Any:
    if OmegaConf.is_config(value):
        return OmegaConf.to_container(value, resolve=True, throw_on_missing=True)
    return value
