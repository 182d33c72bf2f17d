"""The models on offer. All are opened at the start, so a request can only choose among them."""

import os
from pathlib import Path

from retone import api, builtin
from retone.errors import RetoneError, unknown
from retone.model import Model
from retone.options import Options
from retone.rewriter import Rewriter
from retone.server.schema import ModelInfo
from retone.text.tokens import Words


class Team(Rewriter):
    """Models that write the same style, each in a language of its own."""

    def __init__(self, models: list[Model]) -> None:
        self.models = {model.config.language: model for model in models}

    def check(self, options: Options) -> None:
        for model in self.models.values():
            model.check(options)

    def model_for(self, sentence: Words) -> Model | None:
        return builtin.pick(sentence, self.models, self.models.__getitem__)


class Catalog:
    def __init__(self, models: dict[str, Model]) -> None:
        self.models = models
        self.writers: dict[str, list[str]] = {}  # For each style, the names of the models that write it.
        for name, model in models.items():
            for style in model.targets:
                self.writers.setdefault(style.casefold(), []).append(name)
        self.defaults: dict[str, Rewriter] = {}
        for style, names in self.writers.items():
            team = Team([models[name] for name in names])
            if len(team.models) == len(names):
                self.defaults[style] = team if len(names) > 1 else models[names[0]]

    @classmethod
    def open(cls, sources: list[str], device: str) -> Catalog:
        """Each model goes by its folder's name. With no sources, the built-in models."""
        models: dict[str, Model] = {}
        for source in sources or map(str, builtin.folders().values()):
            name = Path(os.path.abspath(source)).name  # noqa: PTH100 (a link keeps its own name)
            if name in models:
                raise RetoneError(f"Two models are named {name!r}. Give each once, from folders of different names.")
            models[name] = api.load(source, device)
        return cls(models)

    def choose(self, name: str | None, options: Options) -> Rewriter:
        """The model of that name or else, for each sentence, the one that writes the style in its language."""
        style = options.to.casefold()
        if name is not None and name not in self.models:
            raise unknown("model", name, self.models)
        if name is None and style not in self.writers:
            raise unknown("style", options.to, self.writers)
        if name is None and style not in self.defaults:
            raise RetoneError(
                f'Several models write {style!r}. Set "model" to one of: {", ".join(self.writers[style])}.'
            )
        rewriter = self.defaults[style] if name is None else self.models[name]
        rewriter.check(options)
        return rewriter

    def describe(self) -> list[ModelInfo]:
        return [
            ModelInfo(name, model.config.method, model.config.language, model.styles, model.targets)
            for name, model in self.models.items()
        ]
