"""The schema and the validation of the `model` settings of a lemmatizer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from ...data.datasets.lemma_corpus import Splits
from ...data.sentences import count_annotated_tokens
from ...errors import MouvanceError
from ...models.lemmatizer.alphabet import FIRST_CHARACTER
from ...models.lemmatizer.architecture import Architecture
from ...models.lemmatizer.networks.registry import DECODERS, ENCODERS
from ..optimization import OptimiserSettings
from ..run import Run
from ..settings import AutomaticFloat, AutomaticInt, check_minimum, check_rates, check_setting
from .reranker_module import RerankerSettings
from .scaling import select_scale
from .tagger_stage import TaggerSettings

MAX_CHUNK = 5
# The settings that a warm start takes from `model.init`, besides the encoder's options.
INHERITED_SETTINGS = ("embedding", "hidden", "layers", "joined")


@dataclass
class LemmatizerSettings(Architecture):
    """Each field is described in conf/model/brnn.yaml."""

    hidden: AutomaticInt
    dropout: AutomaticFloat
    hybrid: bool
    lexicon: bool
    settled_count: int
    init: str | None
    inherit: bool
    all_checked: bool
    uniform_init: float | None
    batch_size: AutomaticInt
    augmentation: AutomaticFloat
    frequency_power: float
    min_epoch: int
    max_epoch: int | None
    half_weights: bool
    optimiser: OptimiserSettings
    schedule: Any
    tagger: TaggerSettings
    reranker: RerankerSettings

    def __post_init__(self) -> None:
        check_setting("chunk", self.chunk, 1 <= self.chunk <= MAX_CHUNK, f"from 1 to {MAX_CHUNK}")
        sizes = ["embedding", "hidden", "layers", "beam", "batch_size", "neighbour_letters"]
        check_minimum("model", self, [*sizes, "settled_count", "max_epoch"], 1)
        check_rates("model", self, ["dropout", "augmentation"])
        power = self.frequency_power
        check_setting("model.frequency_power", power, 0 <= power <= 1, "from 0 to 1")
        if self.joined and self.lexicon:
            raise MouvanceError("model.joined=true requires model.lexicon=false, got true")
        if self.decoder.get("name") == "hybrid" and (self.joined or not self.hybrid):
            self.decoder = self.decoder | {"name": "attention"}
        self.encoder = ENCODERS.complete_config(self.encoder)
        self.decoder = DECODERS.complete_config(self.decoder)
        rates = self.optimiser.learning_rate, self.optimiser.weight_decay
        if None in (self.hidden, self.dropout, *rates):
            self.apply_scale(Splits([], [], []))  # The copy has all sizes, and validates itself.
        else:  # The constructors validate the sizes and options, before any data is read.
            network = self.derive_architecture(False, None).build_network(FIRST_CHARACTER + 1)
            self.optimiser.build_optimizer(network, "32-true")

    def apply_scale(self, splits: Splits, config: dict[str, Any] | None = None) -> Self:
        """Return a copy in which each null setting has its value for the size of `splits`.

        The values are also written to `config`, so that a resumed run gets the same ones.
        """
        token_count = count_annotated_tokens(splits.train)
        network_scale = select_scale(token_count + count_annotated_tokens(splits.synthetic))
        config = config or {"optimiser": {}, "tagger": {}}
        optimiser = _fill_defaults(self.optimiser, network_scale.optimiser, config["optimiser"])
        tagger = _fill_defaults(self.tagger, select_scale(token_count).tagger, config["tagger"])
        return replace(
            self,
            **_fill_defaults(self, network_scale.network, config),
            optimiser=replace(self.optimiser, **optimiser),
            tagger=replace(self.tagger, **tagger),
        )

    def derive_architecture(self, has_norms: bool, base: Architecture | None) -> Architecture:
        """Return the architecture for a training text, which must fit the weights of `base`."""
        settings = {field.name: getattr(self, field.name) for field in fields(Architecture)}
        if base:
            if base.encoder["name"] != self.encoder["name"]:
                raise MouvanceError(
                    f"model/encoder must be {base.encoder['name']}, as in model.init={self.init}, "
                    f"got {self.encoder['name']}"
                )
            settings |= {name: getattr(base, name) for name in ("encoder", *INHERITED_SETTINGS)}
            if base.joined:
                settings["decoder"] = base.decoder
        architecture = Architecture(**settings)
        supports_norms = DECODERS.get_class(architecture.decoder["name"]).supports_norms
        architecture.normalizes &= has_norms and supports_norms and not architecture.joined
        return architecture

    def reject_unused_overrides(self, run: Run) -> None:
        def reject_settings(names: Iterable[str], reason: str) -> None:
            run.reject_overrides(*(f"model.{name}" for name in names), reason=reason)

        lexicon_settings = ["tagger", "reranker", "settled_count"]
        if not self.init:
            reject_settings(["inherit", "all_checked"], "model.init is not set")
        elif self.inherit:
            reason = "fine-tuning keeps the value of the model in model.init"
            network_settings = [field.name for field in fields(Architecture)]
            reject_settings(
                [*network_settings, "hybrid", "lexicon", "uniform_init", *lexicon_settings], reason
            )
            run.reject_overrides("chunk", reason=reason)
            run.reject_overrides("data.unlabeled", reason="fine-tuning does not train the tagger")
        else:
            encoder_options = [f"encoder.{name}" for name in self.encoder if name != "name"]
            reason = "the network starts from the weights of the model in model.init"
            reject_settings([*INHERITED_SETTINGS, *encoder_options, "uniform_init"], reason)
        if not self.lexicon:
            reject_settings(lexicon_settings, "model.lexicon is false")
            run.reject_overrides("data.unlabeled", reason="model.lexicon is false")
        if self.joined:
            reject_settings(["augmentation"], "model.joined is true")
        if not self.reranker.steps:
            reranker_settings = [
                "reranker.hidden",
                "reranker.learning_rate",
                "reranker.weight_decay",
            ]
            reject_settings(reranker_settings, "model.reranker.steps is 0")
        if "model/decoder=hybrid" in run.overrides and self.decoder["name"] != "hybrid":
            reject_settings(["decoder"], "model.joined is true or model.hybrid is false")


def _fill_defaults(
    settings: object, defaults: Mapping[str, float], config: dict[str, Any]
) -> dict[str, Any]:
    """Return the `defaults` of the null attributes of `settings`, and write them to `config`."""
    values = {name: value for name, value in defaults.items() if getattr(settings, name) is None}
    config |= values
    return values
