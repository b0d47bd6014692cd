from itertools import repeat

import prose
import pytest

from grammetry.corpus.language import check_language
from grammetry.errors import InputError

CURE = "Pass --tagger {tagger}"
SPANISH = (
    "El niño se subió a una silla para alcanzar las galletas. Su madre lavaba los platos y no "
    "vio que el agua se salía del fregadero. La hermana pequeña se reía junto a la ventana."
)
TURKISH = (
    "Çocuk kurabiyelere uzanmak için bir sandalyeye çıktı. Annesi bulaşıkları yıkıyordu ve suyun "
    "lavabodan taştığını görmedi. Küçük kız kardeşi pencerenin yanında gülüyordu."
)
KOREAN = (
    "소년은 과자를 꺼내려고 의자 위에 올라갔다. 어머니는 설거지를 하느라 물이 넘치는 것을 보지 "
    "못했다. 여동생은 창가에서 웃고 있었다. 밖에서는 비가 내리고 있었고 마당에는 아무도 없었다."
)
SWAHILI = (
    "Mvulana alipanda juu ya kiti ili kuchukua biskuti. Mama yake alikuwa anaosha vyombo na "
    "hakuona kwamba maji yalikuwa yanamwagika. Dada yake mdogo alikuwa anacheka karibu na dirisha."
)
CODE = "for (int i = 0; i < n; ++i) { sum += x[i] * y[i]; }\nif (!ptr) return -EINVAL;\n" * 20


@pytest.mark.parametrize(
    "texts",
    [
        [prose.text(seed) for seed in range(5)],
        [prose.text(1), SPANISH, prose.text(2), KOREAN],
        [SPANISH + prose.text(1, 100)],
        [CODE],
        ["\n".join(["Mama.", "No no no.", "Doggy go bye-bye.", "Me do it.", "Uh oh."] * 9)],
        [" ".join(map(str, range(500)))],
        ["word " * 200],
        ["Anna, Oslo, Maria."],
        [""],
        [],
    ],
    ids=lambda texts: "".join(texts)[:12],
)
def test_english_and_text_in_no_language_pass(texts):
    assert check_language(texts, "texts/", CURE) is None


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([SPANISH], r"texts/ seems to be in Spanish.* Pass --tagger es_core_news_sm\. "),
        (SPANISH.split(". "), "Spanish"),
        ([prose.text(1, 8), *[SPANISH] * 6], "Spanish"),
        ([KOREAN], "Korean.* Pass --tagger ko_core_news_sm"),
        ([TURKISH], "Turkish.* no tagger for it.* CoNLL-U.* Pass --tagger FOLDER"),
        ([SWAHILI], "code is 'sw'.* no tagger for it"),
    ],
)
def test_another_language_is_named_with_its_tagger(texts, message):
    with pytest.raises(InputError, match=f"{message}.*name en_core_web_sm as the tagger"):
        check_language(texts, "texts/", CURE)


def test_the_sample_is_bounded():
    texts = repeat(SPANISH, 5000)
    with pytest.raises(InputError):
        check_language(texts, "texts/", CURE)
    assert len(list(texts)) == 4000
