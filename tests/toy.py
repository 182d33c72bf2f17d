"""Small made-up corpora in which each style has its own adjectives, so that copying fails."""

import random

THINGS = ["food", "pasta", "waiter", "room", "coffee", "soup", "music", "staff", "bread", "view", "bar", "salad"]
WORDS = {
    "negative": ["bad", "awful", "cold", "rude", "dirty"],
    "positive": ["good", "excellent", "warm", "kind", "clean"],
    "flat": ["average", "plain", "usual", "ordinary", "normal"],
}
FRAMES = [
    "the {thing} was {word} .",
    "the {thing} is very {word} !",
    "i think the {thing} was {word} today .",
    "the {thing} was {word} and the {other} was {second} .",
    "the {thing} was {word} and {second} .",
    "we paid _num_ for the {thing} and it was {word} .",
    "the {thing} was {word} and {name} was {second} .",
    "it 's a {word} {thing} .",
]
ZH_THINGS = ["质量", "物流", "服务", "房间", "味道", "包装", "做工", "屏幕", "环境", "衣服"]
ZH_WORDS = {"negative": ["差", "糟糕", "难看"], "positive": ["好", "优秀", "漂亮"]}
ZH_FRAMES = [
    "{thing}很{word}。",
    "这个{thing}非常{word}！",
    "{thing}很{word}，{other}也{second}。",
    "我觉得{thing}{word}",
]


def _lines(frames, things, words, count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        (thing, other), (word, second) = rng.sample(things, 2), rng.sample(words, 2)
        name = "".join(rng.choices("bdklmnprstv", k=7))
        yield rng.choice(frames).format(thing=thing, other=other, word=word, second=second, name=name)


def english(count=600, styles=("negative", "positive"), seed=0, parallel=False):
    seeds = {style: f"{seed}{'' if parallel else style}" for style in styles}
    return {style: list(_lines(FRAMES, THINGS, WORDS[style], count, seeds[style])) for style in styles}


def chinese(count=400, seed=0):
    return {
        style: list(_lines(ZH_FRAMES, ZH_THINGS, words, count, f"{seed}{style}")) for style, words in ZH_WORDS.items()
    }


def glossed(count=1_000, seed=0):
    """Pairs in which each of many rare things has a name of its own in the other style."""
    rng = random.Random(0)
    names = dict(["".join(rng.choices("bdklmnprstv", k=6)) for _ in "ab"] for _ in range(150))
    rng.seed(seed)
    things = [rng.sample(list(names), 2) for _ in range(count)]
    return {
        "plain": [f"the {one} was good and the {other} was bad ." for one, other in things],
        "coded": [f"the {names[one]} was good and the {names[other]} was bad ." for one, other in things],
    }


def write(folder, texts):
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in texts.items():
        (folder / f"{name}.txt").write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return folder


VERBS = "walk talk clean paint watch open visit cook check call fill pull push wash mark test lock pack".split()  # noqa: SIM905


def tenses(verbs=VERBS):
    """Pairs of chat in the present tense and of tidy prose in the past."""
    parts = [(who, verb, thing) for who in ("we", "i", "you") for verb in verbs for thing in THINGS[:6]]
    return {
        "chat": [f"{who} {verb} the {thing}" for who, verb, thing in parts],
        "prose": [f"{who.title()} {verb}ed the {thing}." for who, verb, thing in parts],
    }
