"""True opposites, which counts cannot tell from words that merely stand in the same places.

English often spells them with an affix. An encoder that can fill in a blank is also asked, in a few set phrases.
"""

import time
from collections import defaultdict
from itertools import combinations

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForMaskedLM

from retone.methods.edit.grammar import scope
from retone.methods.edit.grammar.frames import stem
from retone.methods.edit.judging.critic import WEAK, Critic
from retone.methods.edit.study.mirror import Reflection
from retone.methods.edit.study.phrases import strongest
from retone.methods.edit.study.usage import Usage
from retone.nn.device import mixed_precision, pick_device
from retone.nn.pretrained import load_pretrained
from retone.run import Run
from retone.text import chinese
from retone.text.tokens import is_lexical

Opposites = dict[str, list[str]]

PREFIXES = ("un", "in", "im", "ir", "dis", "non-")
STRONG = 2.75 * WEAK
BLANKS = {
    "en": ["not {}, but {}.", "some are {}, others are {}.", "is it {} or {}?", "the opposite of {} is {}."],
    "zh": ["有的{}，有的{}。", "是{}还是{}？", "不{}，很{}。", "{}的反义词是{}。"],
}
COMMON_WORDS, ASKED, BATCH = 6_000, 900, 100
USUAL_ANSWER, LEANING = 0.7, 2.5  # An answer loses for fitting any word, and gains for leaning the other way.
SURE, ONE_WAY = 1.2, 2.0  # The score that an answer needs, and what it loses if it was not asked about in turn.


def find_opposites(
    usage: Usage, critic: Critic, reflections: list[Reflection], encoder: str, language: str, run: Run
) -> Opposites:
    """Each word's opposites among the words of the corpus. None are sought unless the styles are opposites."""
    if critic.denied is None:
        return {}
    words = usage.vocabulary.words
    one, other = critic.poles()
    alone = [(word,) for word in words]
    marks = strongest(alone, critic, one, other) - strongest(alone, critic, other, one)
    pairs = _by_spelling(dict(zip(words, marks, strict=True)))
    pairs += [found[:2] for found in reflections if found.word in usage.vocabulary.ids]
    if any(kind.endswith("ForMaskedLM") for kind in AutoConfig.from_pretrained(encoder).architectures or ()):
        pairs += _by_asking(usage, marks[:COMMON_WORDS], encoder, language, run)
    opposites = defaultdict(list)
    for word, opposite in dict.fromkeys(pairs):
        opposites[word].append(opposite)
    return dict(opposites)


def _by_spelling(marks: dict[str, float]) -> list[tuple[str, str]]:
    pairs = [(word, prefix + word) for word in marks if len(word) > 3 for prefix in PREFIXES]
    pairs += [(word, word.removesuffix("ful") + "less") for word in marks if word.endswith("ful")]
    # As 好吃 and 难吃 do, Chinese opposites often share all but a first character, which is a marker itself.
    strong = [word for word, mark in marks.items() if chinese.is_han(word) and abs(mark) > STRONG]
    compounds = [word for word in strong if len(word) == 2 and word[0] in strong and marks[word] * marks[word[0]] > 0]
    pairs += [(a, b) for a, b in combinations(compounds, 2) if a[1] == b[1]]
    # "Credible" and "incredible" do not lean opposite ways.
    pairs = [(a, b) for a, b in pairs if b in marks and marks[a] * marks[b] < 0 and abs(marks[a] - marks[b]) > WEAK]
    return pairs + [(b, a) for a, b in pairs]


@torch.no_grad()
def _by_asking(usage: Usage, marks: np.ndarray, encoder: str, language: str, run: Run) -> list[tuple[str, str]]:
    deadline, device = time.monotonic() + run.seconds(0.08), pick_device(run.device)
    model, tokenizer = load_pretrained(AutoModelForMaskedLM, encoder, "--set encoder=")
    words = usage.vocabulary.words[: len(marks)]
    spellings = tokenizer(words, add_special_tokens=False)["input_ids"]
    longest = 2 if language == "zh" else 1
    plain = [
        at
        for at, word in enumerate(words)
        if is_lexical(word) and word == stem(word) and word[0] not in scope.NEGATORS and len(spellings[at]) <= longest
    ]
    asked = [at for at in plain if abs(marks[at]) > WEAK / 2][:ASKED]
    answers = {size: [at for at in plain if len(spellings[at]) == size] for size in range(1, longest + 1)}

    def answer(batch: list[int], blank: str, size: int) -> torch.Tensor:
        """[batch, answers]: log-probabilities."""
        texts = [blank.format(words[at], tokenizer.mask_token * size) for at in batch]
        inputs = tokenizer(texts, padding=True, return_tensors="pt").to(device)
        with mixed_precision(device):
            logits = model.to(device)(**inputs).logits[inputs["input_ids"] == tokenizer.mask_token_id]
        chances = logits.float().log_softmax(-1).view(len(batch), size, -1).cpu()
        return chances[:, torch.arange(size), torch.tensor([spellings[at] for at in answers[size]])].sum(-1)

    heard = defaultdict(list)
    for start in range(0, len(asked), BATCH):
        batch = asked[start : start + BATCH]
        for size in filter(answers.get, answers):
            heard[size].append(torch.stack([answer(batch, blank, size) for blank in BLANKS[language]]))
        if time.monotonic() > deadline:
            break
    scores = np.full((len(words), len(words)), np.nan, np.float16)
    for size, batches in heard.items():
        chances = torch.cat(batches, 1)
        usual = chances.exp().mean(1, keepdim=True).log()
        scores[np.ix_(asked[: chances.shape[1]], answers[size])] = (chances - USUAL_ANSWER * usual).mean(0).numpy()
    pairs = []
    for at in asked:
        # Anything is opposed to "good", but "good" is not opposed to just anything.
        mutual = (scores[at] + np.where(np.isnan(scores[:, at]), scores[at] - ONE_WAY, scores[:, at])) / 2
        against = -np.sign(marks[at]) * marks
        mutual = np.nan_to_num(mutual + LEANING * against.clip(0, 0.5), nan=-np.inf)
        found = np.flatnonzero((mutual > SURE) & (against > -WEAK / 2))
        likeliest = (words[other] for other in found[np.argsort(-mutual[found])])
        pairs += [(words[at], other) for other in likeliest if _are_unrelated(words[at], other)][:2]
    return pairs


def _are_unrelated(word: str, other: str) -> bool:
    """The encoder likes to repeat a Chinese character, whatever the answer then means."""
    return word != other and set(filter(chinese.is_han, word)).isdisjoint(other)
