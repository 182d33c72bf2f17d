"""The model card."""

from retone.store import Config


def model_card(name: str, config: Config) -> str:
    training = config.training
    examples = training["examples"]
    target = (config.settings.get("targets") or config.styles[-1]).split(",")[0]
    pairs = f" and {training['pairs']:,} pairs" if training.get("pairs") else ""
    sections = [
        f"# {name}",
        f"A retone model, method `{config.method}`, for {'Chinese' if config.language == 'zh' else 'English'} text.",
        f'    retone rewrite --model {name} --to {target} "..."',
        "## Training data",
        training.get("about") or "The source and terms of the data were not stated.",
        _table("Style", "Training examples", {style: f"{examples[style]:,}" for style in config.styles}),
        "## Training",
        f"{'Paired' if training['paired'] else 'Unpaired'} examples{pairs}, seed {training['seed']}, "
        f"{training['minutes']} minutes on {training['hardware']}.",
        _table("Setting", "Value", {key: "default" if v is None else v for key, v in config.settings.items()}),
        "## Scores",
        "On dev texts, from 0 to 100. Style is as the model's own n-gram detector sees it; "
        "`retone evaluate` asks an independent judge.",
        _table("Measure", "Score", config.scores),
    ]
    return "\n\n".join(sections) + "\n"


def _table(key: str, value: str, rows: dict) -> str:
    cells = [(key, value), ("---", "---"), *rows.items()]
    return "\n".join("| " + " | ".join(_escape(cell) for cell in row) + " |" for row in cells)


def _escape(cell: object) -> str:
    return " ".join(str(cell).split()).replace("|", "\\|").replace("<", "&lt;")
