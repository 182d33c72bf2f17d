"""The Chinese nouns and verbs that only report, as 收到 and 火龙果 do, however they lean in a corpus.

The teacher must not trade one for another, though they stand in the same places and so seem alike.
"""

from itertools import compress

import numpy as np

from retone.methods.edit.grammar.frames import stem
from retone.methods.edit.judging.critic import Critic
from retone.methods.edit.study.phrases import marks_by_style
from retone.methods.edit.study.usage import Usage
from retone.text import chinese

JUDGING = 0.45  # A word with such a mark judges, as 漏水 does.
SELDOM_GRADED = 0.03  # Of a word's uses.
_DEGREES = "很 太 挺 蛮 真 超 最 非常 特别 比较 有点 十分 相当".split()  # noqa: SIM905


def find_facts(usage: Usage, critic: Critic) -> frozenset[str]:
    words = usage.vocabulary.words
    graded = usage.uses_after(np.isin(words, _DEGREES))
    plain = (graded <= SELDOM_GRADED * usage.counts().sum(1)) & (marks_by_style(words, critic).max(1) < JUDGING)
    return frozenset(w for w in compress(words, plain) if w == stem(w) and chinese.part_of_speech(w) in ("n", "v"))
