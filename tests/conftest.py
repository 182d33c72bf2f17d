import re
import string
import subprocess
import sys

import pytest
import toy
from hypothesis import settings

import retone

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")

TINY_GRU = {"width": 48, "word_width": 32, "style_width": 16, "epochs": 6, "learning_rate": 0.01}
TINY_TRANSFORMER = {"width": 32, "layers": 1, "learning_rate": 0.01}
TINY = {
    "whitening": {"width": 48, "epochs": 14, "max_words": 12},
    "deepstyle": TINY_TRANSFORMER | {"epochs": 4},
    "delete-only": TINY_GRU,
    "delete-retrieve": TINY_GRU,
    "cross-align": TINY_GRU | {"epochs": 8, "adversary": 0.3, "marker_noise": 0},
    "style-embedding": TINY_GRU | {"epochs": 7, "word_noise": 0},
    "adaptive-embedding": TINY_TRANSFORMER | {"epochs": 12, "marker_noise": 0.6},
}


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RETONE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, stdin=b"", code=0):
        done = subprocess.run([sys.executable, "-m", "retone", *map(str, arguments)], input=stdin, capture_output=True)
        out, err = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == code, err
        assert "Traceback" not in err
        return out, err

    return run


@pytest.fixture(scope="module")
def model():
    """A small saved model of the Chinese toy corpus."""
    from serving import SAVED

    return retone.load(SAVED)


@pytest.fixture(scope="module")
def port(model):
    """Of a service with that model."""
    from serving import running

    from retone.server.catalog import Catalog

    with running(Catalog({"toy": model})) as port:
        yield port


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A real BERT, untrained and tiny, in a folder."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    english = " ".join(toy.THINGS + toy.FRAMES + [word for words in toy.WORDS.values() for word in words])
    characters = set(re.findall(r"[^\x00-\x7f]", str(toy.chinese()))) | set(string.ascii_lowercase + ".,!'2")
    pieces = {*re.findall("[a-z]+", english), *characters, *("##" + letter for letter in string.ascii_lowercase)}
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(pieces)]
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer(vocab={piece: at for at, piece in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary), hidden_size=64, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64
    )
    config.initializer_range = 0.1
    BertForMaskedLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny(encoder):
    """Settings under which each method trains in seconds."""
    return TINY | {"edit": {"encoder": encoder, "width": 64, "epochs": 6}}


@pytest.fixture(scope="session")
def trained(tmp_path_factory, tiny):
    """trained(method, language): a model of the toy corpus, trained once."""
    models = {}

    def get(method, language="en"):
        if (method, language) not in models:
            corpus = toy.english() if language == "en" else toy.chinese()
            out = tmp_path_factory.mktemp("models") / f"{method}-{language}"
            models[method, language] = retone.train(corpus, out, method=method, settings=tiny[method])
        return models[method, language]

    return get
