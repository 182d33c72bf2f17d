"""Ways to put a negation in or take it out. Counts find "bad" for "good", but most words have no opposite.

These are only proposals, made from grammar alone. The teacher keeps one if it changes the style and sounds right.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import product

from retone.methods.edit.grammar.mending import NOT
from retone.text import chinese

Phrase = tuple[str, ...]

# Affirmative forms and negative ones, with a bar between alternatives. Any may stand for any on the other side.
_ENGLISH = [
    ("|very|really|definitely|so", "not"),
    ("very|really|so|super|extremely|pretty", "not very"),
    ("always|definitely", "never"),
    ("always", "never ever"),
    ("some|a|plenty of|lots of|a lot of", "no"),
    ("everything|something", "nothing"),
    ("everyone|someone", "no one|nobody"),
    ("all", "none"),
    ("with", "without"),
]
_AUXILIARIES = "is are was were will would can could should have has had".split()  # noqa: SIM905
_EMPHASIS = ("", "definitely", "very", "really", "highly", "always")
_IRREGULAR = (
    "have:had:has go:went:goes do:did:does get:got take:took come:came give:gave make:made say:said know:knew "
    "feel:felt bring:brought think:thought find:found tell:told keep:kept leave:left see:saw eat:ate buy:bought "
    "pay:paid sleep:slept understand:understood speak:spoke send:sent hear:heard run:ran meet:met sit:sat"
)
_CHINESE = [
    ("|很|挺|非常|特别|比较|蛮|十分|相当", "不"),
    ("很|挺|比较|还", "不太|不怎么|不是很|不够|不算"),
    ("非常|特别|真的很|超级", "一点都不|一点也不|根本不|完全不|很不|非常不|太不|真心不"),
    ("还会|下次还|以后还|会继续|下次还会", "再也不|不会再|再也不会|以后不"),
    ("有", "没|没有|无|没什么|毫无"),
    ("|已经|及时", "没|没有|还没|未"),
    ("可以|放心", "不要|别|不能|千万别|千万不要"),
    ("能", "无法|没法"),
    ("有点|有些|太|容易|很容易|越来越|经常|总是|会", "不|不会"),
    ("有点|有些|有股|一股", "没有"),
]
HELPERS = frozenset(
    word for rule in _ENGLISH + _CHINESE for side in rule for word in side.replace("|", " ").split()
) | {"do", "does", "did", "highly"}  # The words that come and go with a negation.


def negations(words: Collection[str]) -> dict[Phrase, list[Phrase]]:
    """What each phrase may become. `words` are those of the corpus. The empty phrase's go before a marker."""
    table: dict[Phrase, list[Phrase]] = defaultdict(list)
    pairs = [*_english(words)] if "not" in words else []
    if "不" in words:
        pairs += [(tuple(yes), tuple(no)) for yes, no in _alternatives(_CHINESE)]
    for yes, no in dict.fromkeys(pairs):
        table[yes].append(no)
        table[no].append(yes)
    return dict(table)


def _alternatives(rules: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    return (pair for yes, no in rules for pair in product(yes.split("|"), no.split("|")))


def _english(words: Collection[str]) -> Iterator[tuple[Phrase, Phrase]]:
    pairs = list(_alternatives(_ENGLISH))
    pairs += [(f"{verb} {emphasis}", f"{verb} {NOT}") for verb in _AUXILIARIES for emphasis in _EMPHASIS]
    for verb, forms in _verbs(words).items():
        for (helper, form), negation in product(forms.items(), (NOT, "not", f"{NOT} even", "not even")):
            pairs += [(f"{emphasis} {form}", f"{helper} {negation} {verb}") for emphasis in ("", "really")]
    return ((tuple(yes.split()), tuple(no.split())) for yes, no in pairs)


def _verbs(words: Collection[str]) -> dict[str, dict[str, str]]:
    """The forms that "do", "does" and "did" stand in for. A word counts as a verb if the corpus has its past."""
    forms = {verb: rest for verb, *rest in (entry.split(":") for entry in _IRREGULAR.split())}
    for word in words:
        if len(word) > 2 and not chinese.is_han(word):
            pasts = (word.removesuffix("e") + "ed", word + word[-1] + "ed", word.removesuffix("y") + "ied")
            forms.setdefault(word, [past for past in pasts if past in words][:1])
    verbs = {}
    for verb, known in forms.items():
        if known:
            thirds = [form for form in (*known[1:], verb + "s", verb + "es", verb[:-1] + "ies") if form in words]
            verbs[verb] = {"do": verb, "did": known[0]} | ({"does": thirds[0]} if thirds else {})
    return verbs
