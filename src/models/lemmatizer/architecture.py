"""The stored settings from which a lemmatizer's network is built."""

from dataclasses import dataclass
from typing import Any

from .networks.interface import Network, NetworkShape
from .networks.registry import DECODERS, ENCODERS

# The `model=` name of each combination of an encoder and a decoder that has one.
MODEL_NAMES = {
    "bilstm+hybrid": "brnn",
    "bilstm+attention": "brnn",
    "bilstm+ctc": "ctc",
    "transformer+hybrid": "transformer",
}


@dataclass
class Architecture:
    """Each field is the setting of the same name in conf/model/brnn.yaml."""

    encoder: dict[str, Any]
    decoder: dict[str, Any]
    chunk: int
    neighbour_letters: int
    embedding: int
    hidden: int
    layers: int
    dropout: float
    beam: int
    joined: bool
    normalizes: bool

    @property
    def network(self) -> str:
        """The network's name in reports."""
        name = f"{self.encoder['name']}+{self.decoder['name']}"
        return MODEL_NAMES.get(name, name)

    def build_network(self, symbol_count: int) -> Network:
        shape = NetworkShape(
            symbol_count,
            self.embedding,
            self.hidden,
            self.layers,
            self.dropout,
            self.joined,
            self.normalizes,
        )
        return Network(
            ENCODERS.build_component(self.encoder, shape),
            DECODERS.build_component(self.decoder, shape),
        )
