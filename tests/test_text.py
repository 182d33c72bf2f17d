import pytest
from hypothesis import given
from hypothesis import strategies as st

from retone.text import chinese
from retone.text.conventions import Conventions
from retone.text.edits import apply_edits, changes, keeps_protected
from retone.text.lexicon import Lexicon
from retone.text.names import protect_names
from retone.text.render import render
from retone.text.sentences import clauses, lines, sentences
from retone.text.tokens import NUMBER, PROTECTED, SPAN, tokenize

LEXICON = Lexicon(["en"], ["the", "food", "was", "not", "sadly", "and", "it", "is"], {"paris": "Paris"})
BITS = [
    *["The", "food", "WAS", "bad", "I", "don't", "do n't", "it 's", "Maria", "质量", "很", "差", "這個", "😀", "é"],
    *["https://a.org/x?y=1", "a@b.co", "@bob", "3.5", "_num_", "{name}", "`x y`", "<unk>"],
    *[".", ",", "!!", "...", '"', "'", "(", ")", "，", "。", "-", " ", " ", " ", "  ", "\t"],
]
texts = st.lists(st.sampled_from(BITS), min_size=1, max_size=25).map("".join) | st.text(min_size=1)
one_line = texts.map(lambda text: " ".join(text.splitlines()))


def rewritten(source, target):
    return apply_edits(source, render(Conventions(source), tokenize(source), tokenize(target).words, LEXICON))


@given(one_line)
def test_tokens_cover_everything_but_white_space(line):
    done = 0
    for start, end in tokenize(line).spans:
        assert done <= start < end
        assert not line[done:start].strip()
        done = end
    assert not line[done:].strip()


@given(one_line, st.integers(4, 12))
def test_sentences_and_clauses_lose_no_word(line, limit):
    tokens = tokenize(line)
    parts = [clause for sentence in sentences(line, tokens) for clause in clauses(sentence, limit)]
    assert [span for part in parts for span in part.spans] == tokens.spans
    assert all(0 < len(part.words) <= limit for part in parts)


@given(one_line)
def test_the_same_words_make_no_edits(line):
    tokens = tokenize(line)
    assert render(Conventions(line), tokens, list(tokens.words), LEXICON) == []


@given(one_line, st.data())
def test_edits_are_ordered_true_to_the_source_and_keep_protected_spans(line, data):
    tokens = tokenize(line)
    new = []
    for word in tokens.words:
        replacement = data.draw(st.sampled_from([[word], [word], [], ["good"], [word, "好"], [",", word]]))
        new += [word] if word in PROTECTED else replacement
    if not new:
        return
    edits = render(Conventions(line), tokens, new, LEXICON)
    done = 0
    for edit in edits:
        assert done <= edit.start <= edit.end
        assert line[edit.start : edit.end] == edit.before != edit.after
        done = edit.end
    text = apply_edits(line, edits)
    assert all(line[a:b] in text for word, (a, b) in zip(*tokens, strict=True) if word in PROTECTED)
    assert text.lower().count("good") >= new.count("good")


@given(st.lists(st.sampled_from("abcd")), st.lists(st.sampled_from("abcd")))
def test_changes_turn_one_into_the_other(old, new):
    result = list(old)
    for start, end, new_start, new_end in reversed(changes(old, new)):
        result[start:end] = new[new_start:new_end]
    assert result == new


@pytest.mark.parametrize(
    "forms",
    [
        ["I don't think it's $5.", "i do n't think it 's $ _num_ .", "I DON’T think it ' s 7 ."],
        ['He said "no"!', "he said `` no '' !", "He said “no”!!!"],
        ["It wasn't cold", "It wasn´t cold", "It wasn`t c\u00adold", "It wasn&#39;t co\u200bld", "It wasn&apos;t cold"],
        ["这个质量很差，不买。", "這個 質量 很 差 ， 不 買 。", "这个质量很差,不买."],
    ],
)
def test_every_way_of_typing_gives_the_same_words(forms):
    assert len({tuple(tokenize(form).words) for form in forms}) == 1


@pytest.mark.parametrize(
    "span",
    [
        "https://a.org/x_(y)?q=1#z",
        "www.a.cn/好",
        "yelp.com",
        "a.b+c@d-e.co.uk",
        "@Bob_1",
        "{user name}",
        "{{x}}",
        "${x}",
        "%(n)s",
        "`a = 1`",
        "<b>",
        "&amp;",
        "&#x2F;",
    ],
)
def test_protected_spans_are_one_token(span):
    text = f"See {span}, please."
    assert tokenize(text).words == ["see", SPAN, ",", "please", "."]
    assert tokenize(text).spans[1] == (4, 4 + len(span))


@pytest.mark.parametrize("number", ["7", "3.5%", "$1,200.50", "10:30", "3rd", "-5", "iPhone6", "１２", "2024-01-02"])
def test_numbers_are_one_token(number):
    assert tokenize(f"about {number} here").words == ["about", NUMBER, "here"]


@pytest.mark.parametrize(
    ("source", "old", "new", "expected"),
    [
        ("It is <b>bad</b> here", "bad", "very good", "It is <b>very good</b> here"),
        ("It is &quot;good&quot;", "good", "not good", "It is &quot;not good&quot;"),
        ("It is bad<br>Go", "bad", "", "It is <br>Go"),
    ],
)
def test_a_new_word_touches_the_markup_that_the_old_one_touched(source, old, new, expected):
    tokens = tokenize(source)
    words = [word for own in tokens.words for word in (new.split() if own == old else [own])]
    assert apply_edits(source, render(Conventions(source), tokens, words, LEXICON)) == expected


def test_kept_terms_match_whole_words_in_any_case():
    assert tokenize("Bad Robot is bad, badly", ["bad robot"]).words == [SPAN, "is", "bad", ",", "badly"]
    assert tokenize("bad, badly", ["bad"]).words == [SPAN, ",", "badly"]
    assert tokenize("差评如潮很差", ["差评"]).words == [SPAN, "如", "潮", "很", "差"]


def test_a_lost_or_invented_span_is_noticed():
    assert keeps_protected(["a", SPAN], [SPAN, "b"])
    assert not keeps_protected(["a", SPAN], ["a"])
    assert not keeps_protected(["a"], ["a", NUMBER])


@pytest.mark.parametrize(
    ("source", "words", "expected"),
    [
        ("The food was BAD.", "the food was good .", "The food was GOOD."),
        ("Bad food.", "very good food .", "Very good food."),
        ("THE FOOD IS BAD", "the food is very good", "THE FOOD IS VERY GOOD"),
        ("The Food Is Bad", "the food is very good", "The Food Is Very Good"),
        ("Stay here, Please", "stay here , we pray you", "Stay here, We pray you"),
        ("Sadly, the  food\twas bad.", "the food was not good !", "The  food\twas not good!"),
        ("The food was bad.", "sadly , the food was bad .", "Sadly, the food was bad."),
        ("Maria was rude 😀", "sadly maria was kind 😀", "Sadly Maria was kind 😀"),
        ("We hate it here", "i love it in paris", "I love it in Paris"),
        ("i will go back .", "i won't go back !", "i wo n't go back !"),
        ("i wo n't go back .", "i will go back .", "i will go back ."),
        ("It’s good, I will go.", "it's bad , i won't go .", "It’s bad, I won’t go."),
        ('He said "bad" (really).', 'he said "very good" (truly).', 'He said "very good" (truly).'),
        ("bad/awful food", "good/nice food", "good/nice food"),
        ("质量很差不买", "质量很好 , 还买 !", "质量很好，还买！"),
        ("麵條很難吃", "面条很好吃 , 会再来", "麵條很好吃，會再來"),
        ("质量 很 差 ， 不 买", "质量非常好 , 推荐", "质量 非常 好 ， 推荐"),
        ("这个app很差", "这个 app 很好", "这个app很好"),
    ],
)
def test_new_words_follow_the_source(source, words, expected):
    assert rewritten(source, words) == expected


def test_sentences_split_in_both_languages_and_any_case():
    def split(line):
        return [line[part.spans[0][0] : part.spans[-1][1]] for part in sentences(line, tokenize(line))]

    assert split("Dr. Li paid $3.50. it was bad . Go!") == ["Dr. Li paid $3.50.", "it was bad .", "Go!"]
    assert split("质量差。不买！！Really.") == ["质量差。", "不买！！", "Really."]


def test_a_long_sentence_is_cut_at_its_commas():
    parts = clauses(tokenize("the food was very cold , the staff were rude , and we left early ."), 7)
    assert [part.words[-1] for part in parts] == [",", ",", "."]


def test_lines_know_their_offsets():
    assert list(lines("a\r\n\r\nb c\u2028d")) == [(0, "a"), (5, "b c"), (9, "d")]


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("The food was horrendously overpriced.", ["en"]),
        ("The 麻婆豆腐 was not good, and it is sad", ["en"]),
        ("这个 app 真的太慢了", ["zh"]),
        ("这个 app 太 slow 了", ["en", "zh"]),
        ("La nourriture était froide et le service était lent.", []),
        ("Еда была холодной.", []),
        ("料理はとても冷たかったです。", []),
        ("음식이 차가웠어요", []),
    ],
)
def test_languages(text, languages):
    words = tokenize(text).words
    assert [name for name in ("en", "zh") if Lexicon([name], LEXICON.words).understands(words)] == languages


@pytest.mark.parametrize("sign", ["㊗\ufe0f", "㊙", "㍿", "🈶\ufe0f"])
def test_a_sign_that_depicts_chinese_characters_stays_one_symbol(sign):
    words = tokenize(f"{sign}生日快乐").words
    assert words == [sign, *"生日快乐"]
    assert chinese.ungroup(chinese.group(words)) == words


def test_an_english_sentence_in_a_chinese_line_keeps_its_own_marks():
    line = "The food was bad. 质量很差。"
    new = ["the", "food", "was", "good", ",", "very", "good", "!"]
    edits = render(Conventions(line), tokenize(line).slice(0, 5), new, Lexicon(["en"], []))
    assert apply_edits(line, edits) == "The food was good, very good! 质量很差。"


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("I love Best Buy and Happy Panda Kitchen, I think.", ["Best Buy", "Happy Panda Kitchen"]),
        ("“Great Wall is near Bad Daddy’s”", ["Great Wall", "Bad Daddy’s"]),
        ("Great Thai food at Paradise", []),
        ("We had Great Food and Friendly Service here.", []),
        ("The food here was Really Good, and Very Cheap too.", []),
        ("The Food at the Good Egg Was Great", []),
        ("the food at the GOOD EGG was great", []),
    ],
)
def test_a_run_of_capitalized_words_is_a_name_unless_it_only_stresses(line, names):
    tokens = protect_names(line, tokenize(line))
    assert [line[start:end] for word, (start, end) in zip(*tokens, strict=True) if word == "<span>"] == names
