"""The fastest neural peer: t5-small under CTranslate2, int8, greedy, made to write as many tokens as it reads."""

import sys
import tempfile
from collections.abc import Sequence
from itertools import groupby

import ctranslate2
import transformers

from retone.methods.edit.cores import CORES

MODEL = "google-t5/t5-small"
BATCH = 128
# What a user of transformers runs for a first answer.
COLD_START = [
    sys.executable,
    "-c",
    "import sys; from transformers import AutoModelForSeq2SeqLM, AutoTokenizer\n"
    f"ids = AutoTokenizer.from_pretrained('{MODEL}')(sys.argv[1], return_tensors='pt').input_ids\n"
    f"AutoModelForSeq2SeqLM.from_pretrained('{MODEL}').generate(ids, min_length=ids.shape[1], max_length=ids.shape[1])",
]


class Baseline:
    def __init__(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            ctranslate2.converters.TransformersConverter(MODEL).convert(folder, quantization="int8", force=True)
            self.translator = ctranslate2.Translator(folder, compute_type="int8", intra_threads=CORES)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)

    def rewrite(self, texts: Sequence[str]) -> list[str]:
        sources = sorted(map(self.tokenizer.convert_ids_to_tokens, self.tokenizer(list(texts)).input_ids), key=len)
        results = []
        for length, group in groupby(sources, len):
            limits = {"min_decoding_length": length, "max_decoding_length": length}
            results += self.translator.translate_batch(list(group), beam_size=1, max_batch_size=BATCH, **limits)
        return [self.tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]
