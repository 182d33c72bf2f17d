import json
import math
import shutil

import numpy as np
import pytest
import sacrebleu
import torch
import toy
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

from retone import RetoneError
from retone.evaluation import judges
from retone.evaluation.evaluate import evaluate
from retone.evaluation.fluency import Fluency
from retone.evaluation.normalize import normalize
from retone.evaluation.report import marked

QUICK = {"judge": "textcnn", "perplexity": False}
TEST = toy.english(30, seed=1, parallel=True)
PERFECT = {"negative-to-positive": TEST["positive"], "positive-to-negative": TEST["negative"]}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    toy.write(folder / "train", toy.english(300))
    toy.write(folder / "test", TEST)
    toy.write(folder / "references", {f"{name}.0": lines for name, lines in PERFECT.items()})
    toy.write(folder / "references", {f"{name}.1": ["", *lines[:-1]] for name, lines in PERFECT.items()})
    toy.write(
        folder / "perfect", {name: [normalize(line).upper() for line in lines] for name, lines in PERFECT.items()}
    )
    toy.write(folder / "half", {"negative-to-positive": TEST["positive"][:15] + TEST["negative"][15:]})
    return folder


@pytest.fixture(scope="module")
def causal(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("causal")
    tokenizer = AutoTokenizer.from_pretrained(encoder, eos_token="[SEP]")
    tokenizer.save_pretrained(folder)
    GPT2LMHeadModel(GPT2Config(vocab_size=len(tokenizer), n_embd=16, n_layer=1, n_head=2)).save_pretrained(folder)
    return str(folder)


def test_tokenization_and_case_change_no_score():
    assert {
        normalize(text)
        for text in ["It's bad, I don't go.", "it 's bad , i do n't go .", "it ' s bad , i don ’ t go ."]
    } == {"it's bad, i don't go."}
    assert normalize("质量 很 差 ， 不 买") == "质量很差，不买"


def test_perfect_outputs_beside_the_copy_row(corpus):
    perfect, copy = evaluate(corpus, outputs=[corpus / "perfect"], **QUICK).rows
    assert [perfect[key] for key in ("accuracy", "ref_bleu", "g", "chrf", "unchanged")] == [100, 100, 100, 100, 0]
    assert [copy[key] for key in ("system", "accuracy", "self_bleu", "mean", "unchanged")] == [
        "copy the input",
        0,
        100,
        50,
        100,
    ]
    assert perfect["judge_accuracy"] == 100
    assert [part["direction"] for part in perfect["directions"]] == list(PERFECT)


def test_scores_are_sacrebleus_and_intervals_surround_them(corpus):
    row = evaluate(corpus, outputs=[corpus / "half"], **QUICK).rows[0]
    outputs = [normalize(line) for line in TEST["positive"][:15] + TEST["negative"][15:]]
    references = [normalize(line) for line in TEST["positive"]]
    references = [references, [None, *references[:-1]]]
    assert row["ref_bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, references).score, abs=0.01)
    assert row["chrf"] == pytest.approx(sacrebleu.corpus_chrf(outputs, references).score, abs=0.01)
    assert row["accuracy"] == row["unchanged"] == 50
    assert row["g"] == pytest.approx(math.sqrt(50 * row["ref_bleu"]), abs=0.01)
    assert row["intervals"]["accuracy"] == pytest.approx([33, 67], abs=4)
    assert "tok:13a" in row["bleu_signature"]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("kind", judges.KINDS)
def test_a_judge_learns_once_and_is_cached(tmp_path, encoder, monkeypatch, kind, language):
    monkeypatch.setattr(judges.BertJudge, "learning_rate", 3e-3)  # The tiny encoder knows nothing yet.
    toy.write(tmp_path / "train", toy.english(400) if language == "en" else toy.chinese())
    options = {"split": "dev", "judge": kind, "judge_model": encoder, "perplexity": False}
    first = evaluate(tmp_path, **options).rows
    assert first[0]["judge_accuracy"] > 90
    assert first[0]["ref_bleu"] is first[0]["g"] is None
    assert ("tok:zh" in first[0]["bleu_signature"]) == (language == "zh")
    monkeypatch.delattr(judges.Judge, "learn")
    assert evaluate(tmp_path, **options).rows == first


def test_perplexity_is_the_language_models_own_loss(causal):
    fluency = Fluency(causal)
    words = fluency.tokenizer.encode("The food was bad.", add_special_tokens=False)
    ids = torch.tensor([[fluency.tokenizer.eos_token_id, *words]], device=fluency.model.device)
    (loss, count), _ = fluency.surprise(["the food was bad .", "a much longer text , so that the first is padded"])
    assert loss / count == pytest.approx(fluency.model(ids, labels=ids).loss.item(), rel=0.01)
    assert np.isfinite(fluency.surprise([""])).all()


def test_a_causal_model_may_have_berts_tokenizer(causal, encoder, tmp_path):
    shutil.copytree(causal, tmp_path, ignore=shutil.ignore_patterns("*token*"), dirs_exist_ok=True)
    AutoTokenizer.from_pretrained(encoder).save_pretrained(tmp_path)
    [(loss, count)] = Fluency(str(tmp_path)).surprise(["质量很差"])
    assert loss > 0 and count == 4


def test_pseudo_perplexity_scores_each_token_once_and_says_what_it_is(encoder):
    fluency = Fluency(encoder)
    assert fluency.surprise(["质量很差", "这个质量很差做工也难看"])[:, 1].tolist() == [4, 11]
    assert fluency.label.startswith("pseudo-perplexity")


def test_the_command_scores_a_model_and_escapes_its_report(corpus, trained, causal, cli, tmp_path):
    outputs = toy.write(tmp_path / "<i>", {name: ["<script>x</script>"] * 30 for name in PERFECT})
    arguments = [
        "--model",
        trained("edit").folder,
        "--outputs",
        outputs,
        "--judge",
        "textcnn",
        "--fluency-model",
        causal,
    ]
    rows = json.loads(cli("evaluate", corpus, *arguments, "--json", "--report", tmp_path / "r.html")[0])
    assert [row["system"] for row in rows] == ["edit-en", "<i>", "copy the input"]
    assert rows[0]["accuracy"] > 80 and rows[0]["rewritten_by_default"] > 70 and rows[0]["perplexity"] > 1
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script" not in page and "<i>" not in page and "&lt;i&gt;" in page


def test_a_report_marks_what_changed_but_not_case_or_spacing():
    assert marked("i do n't like it , sadly .", "I don't mind it.") == [
        ("I don't ", "kept"),
        ("like ", "old"),
        ("mind ", "new"),
        ("it", "kept"),
        (", sadly ", "old"),
        (".", "kept"),
    ]


def test_mistakes_are_named(corpus, tmp_path):
    short = toy.write(tmp_path / "short", {"negative-to-positive": ["one line"]})
    with pytest.raises(RetoneError, match="has 1 lines, but there are 30"):
        evaluate(corpus, outputs=[short], **QUICK)
    with pytest.raises(RetoneError, match=r"none of these files: negative-to-positive\.txt"):
        evaluate(corpus, outputs=[tmp_path], **QUICK)
    with pytest.raises(RetoneError, match="--split dev"):
        evaluate(corpus / "train", **QUICK)


def test_a_table_is_read_as_training_read_it(tmp_path):
    stars = {"negative": 1, "positive": 5}
    rows = [f"{text}\t{text}\t{stars[style]}\n" for style, texts in toy.english(60).items() for text in texts]
    (table := tmp_path / "t.tsv").write_text("title\tbody\tstars\n" + "".join(rows))
    [copy] = evaluate(table, split="dev", text="body", label="stars", style=stars, **QUICK).rows
    assert [part["direction"] for part in copy["directions"]] == list(PERFECT)
