"""The models that come with retone."""

from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

from retone import methods, store
from retone.errors import RetoneError, unknown
from retone.model import Model
from retone.rewriter import Rewriter
from retone.text.lexicon import languages_of
from retone.text.tokens import Words

FOLDER = Path(__file__).parent / "models"


def folders() -> dict[str, Path]:
    return {config.parent.name: config.parent for config in sorted(FOLDER.glob(f"*/{store.CONFIG}"))}


@cache
def _open(folder: Path) -> Model:
    return Model(folder)


def _targets(config: dict) -> list[str]:
    return methods.parse_settings(config["method"], config["settings"]).target_styles(config["styles"])


def pick(sentence: Words, languages: Collection[str], model_of: Callable[[str], Model]) -> Model | None:
    """Of one model a language, the one to rewrite a sentence. Only those that may fit are asked for."""
    likeliest = ["en"] if all(map(str.isascii, sentence)) else [*languages_of([sentence]), *languages]
    models = (model_of(language) for language in likeliest if language in languages)
    return next((model for model in models if model.model_for(sentence)), None)


class ByLanguage(Rewriter):
    """Gives each sentence to the built-in model that has a style in its language, opened on first need."""

    def __init__(self, style: str) -> None:
        configs = {folder: store.read_json(folder / store.CONFIG) for folder in folders().values()}
        fitting = {folder: config for folder, config in configs.items() if style.casefold() in _targets(config)}
        if not fitting:
            styles = sorted({name for config in configs.values() for name in _targets(config)})
            raise RetoneError(f"{unknown('built-in style', style, styles)} For a model of your own, pass --model.")
        self.styles = next(iter(fitting.values()))["styles"]
        self.folders = {config["language"]: folder for folder, config in fitting.items()}

    def model_for(self, sentence: Words) -> Model | None:
        return pick(sentence, self.folders, lambda language: _open(self.folders[language]))
