"""Looking up encoders and decoders by name.

A stored model contains these names, never import paths, so loading one runs only the code of
installed packages. Another package adds a name through an entry point in the group
`mouvance.encoders` or `mouvance.decoders`.
"""

import inspect
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from ....errors import MouvanceError
from .attention_decoder import AttentionDecoder
from .bilstm_encoder import BiLSTMEncoder
from .ctc_decoder import CTCDecoder
from .hybrid_decoder import HybridDecoder
from .interface import Decoder, Encoder, NetworkShape
from .transformer_encoder import TransformerEncoder

# The registry key under "name", and the keyword arguments of that class's constructor.
type ComponentConfig = Mapping[str, Any]


@dataclass(frozen=True)
class Registry[T]:
    kind: str
    base_class: Any
    built_in_classes: dict[str, type[T]]

    def get_class(self, name: str) -> type[T]:
        """Return the class that is registered as `name`."""
        if name in self.built_in_classes:
            return self.built_in_classes[name]
        from importlib.metadata import entry_points

        group = f"mouvance.{self.kind}s"
        plugins = entry_points(group=group)
        if name not in plugins.names:
            raise MouvanceError(
                f"no {self.kind} is registered as {name!r}; the registered names are "
                f"{', '.join([*self.built_in_classes, *sorted(plugins.names)])}. Install the "
                f"package that provides it in the entry point group {group}"
            )
        targets = sorted({plugin.value for plugin in plugins.select(name=name)})
        if len(targets) > 1:
            raise MouvanceError(
                f"several packages register the {self.kind} {name!r}: {', '.join(targets)}"
            )
        component_class = plugins[name].load()
        if not (inspect.isclass(component_class) and issubclass(component_class, self.base_class)):
            raise MouvanceError(
                f"the {self.kind} {name!r} must be a subclass of "
                f"mouvance.{self.base_class.__name__}, got {targets[0]}"
            )
        return cast(type[T], component_class)

    def complete_config(self, config: ComponentConfig) -> dict[str, Any]:
        """Validate the options of `config`, and add the defaults of those that it omits.

        A model stores every option, so a later change of a default does not affect it.
        """
        options = dict(config)
        name = options.pop("name", None)
        _, *parameters = inspect.signature(self.get_class(name)).parameters.values()
        variadic_kinds = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
        defaults = {
            parameter.name: parameter.default
            for parameter in parameters
            if parameter.kind not in variadic_kinds
        }
        accepts_any_option = any(
            parameter.kind is parameter.VAR_KEYWORD for parameter in parameters
        )
        if not accepts_any_option and (unknown_options := options.keys() - defaults.keys()):
            raise MouvanceError(
                f"the {self.kind} {name!r} has no option {min(unknown_options)}; "
                f"its options are: {', '.join(defaults) or 'none'}"
            )
        options = defaults | options
        for option, value in options.items():
            if value is inspect.Parameter.empty:
                raise MouvanceError(f"the {self.kind} {name!r} requires the option {option}")
            try:
                options[option] = json.loads(json.dumps(value))
            except TypeError as error:
                raise MouvanceError(
                    f"the option {option} of the {self.kind} {name!r} must be a JSON value, "
                    f"because the model stores it, got {value!r}"
                ) from error
        return {"name": name, **options}

    def build_component(self, config: ComponentConfig, shape: NetworkShape) -> T:
        options = self.complete_config(config)
        component_class: Any = self.get_class(options.pop("name"))
        return component_class(shape, **options)


ENCODERS = Registry[Encoder](
    "encoder", Encoder, {"bilstm": BiLSTMEncoder, "transformer": TransformerEncoder}
)
DECODERS = Registry[Decoder](
    "decoder", Decoder, {"hybrid": HybridDecoder, "ctc": CTCDecoder, "attention": AttentionDecoder}
)
