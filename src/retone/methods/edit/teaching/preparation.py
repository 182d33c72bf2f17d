"""What is learnt of a corpus before the student starts: the critic, the ear, and the teacher with its jury."""

from functools import cached_property, partial
from itertools import chain
from operator import add
from pathlib import Path

from retone.methods.base import Examples, TrainingData
from retone.methods.edit.grammar.mending import split_negations
from retone.methods.edit.grammar.negation import negations
from retone.methods.edit.settings import Settings
from retone.methods.edit.student import encoder
from retone.methods.edit.study.critic_training import learn_critic
from retone.methods.edit.study.ear_training import learn_ear
from retone.methods.edit.study.facts import find_facts
from retone.methods.edit.study.gaps import Gaps
from retone.methods.edit.study.kin import Kin, with_rare_markers
from retone.methods.edit.study.meaning import Meaning
from retone.methods.edit.study.mirror import Reflection, reflect
from retone.methods.edit.study.opposites import find_opposites
from retone.methods.edit.study.phrases import find_swaps
from retone.methods.edit.study.sampling import favour_plain_texts
from retone.methods.edit.study.usage import Usage
from retone.methods.edit.teaching.drafts import Moves
from retone.methods.edit.teaching.guidance import Guidance
from retone.methods.edit.teaching.jury import Jury
from retone.methods.edit.teaching.teacher import Teacher
from retone.nn.device import pick_device
from retone.run import Run
from retone.text.tokens import Words


class Study:
    def __init__(self, data: TrainingData, settings: Settings, guidance: Guidance, run: Run, folder: Path) -> None:
        self.data, self.run, resolved = data, run, settings.resolved(data.language)
        self.encoder_name, layers = resolved["encoder"], resolved["layers"]
        limit = settings.word_limit(data.language)
        self.styles = _sentences(data.train if data.paired else favour_plain_texts(data.train, limit))
        # The meanings of words and phrases are read only once, so more layers are affordable than the student has.
        model, pieces = encoder.load_encoder(self.encoder_name, 0 if data.paired else max(2, 3 * layers))
        self.deep_encoder = model.to(pick_device(run.device)), pieces
        self.usage = Usage.learn(self.styles, run.seed, run.seconds(0.02))
        stressed = [guidance.stressed(style) for style in range(len(self.styles))]
        self.critic = learn_critic(self.styles, self.usage, partial(encoder.embed_words, *self.deep_encoder), stressed)
        self.reflections = [] if data.paired else self._study_rare_words()
        vocabulary = {word for style in data.train.sentences for words in style for word in words}
        vocabulary.update(found.word for found in self.reflections)
        self.encoder, self.pieces = encoder.load_encoder(self.encoder_name, layers, vocabulary)
        self.embed_words = partial(encoder.embed_words, self.encoder, self.pieces)
        heard = list(map(add, self.styles, stressed, strict=True))
        self.ear = learn_ear(heard, _sentences(data.dev), self.embed_words, run, folder)

    def _study_rare_words(self) -> list[Reflection]:
        more = encoder.whole_words(self.deep_encoder[1], self.data.language)
        kin = Kin.learn(self.usage, self.critic, more, partial(encoder.embed_meanings, *self.deep_encoder))
        self.critic = with_rare_markers(self.critic, kin)
        # They shape the student's vocabulary, so a resumed run must have the very same.
        return [Reflection(*found) for found in self.run.once("reflections", partial(reflect, kin, self.critic))]

    @cached_property
    def jury(self) -> Jury:
        asked = self.encoder_name, self.data.language, self.run
        ask = partial(find_opposites, self.usage, self.critic, self.reflections, *asked)
        opposites, facts = self.run.once("opposites", ask), find_facts(self.usage, self.critic)
        meaning = Meaning(self.usage, self.embed_words, opposites, facts)
        return Jury(self.critic, self.ear, meaning, Gaps.learn(list(chain(*_sentences(self.data.train)))))

    def teacher(self) -> Teacher:
        swaps = find_swaps(self.usage, self.critic, partial(encoder.embed_phrases, *self.deep_encoder))
        return Teacher(self.jury, Moves(swaps, negations(self.usage.vocabulary.ids), self.jury.meaning.opposites))


def _sentences(examples: Examples) -> list[list[Words]]:
    return [list(map(split_negations, style)) for style in examples.sentences]
