"""Whether a corpus is in English, which is the only language that the default tagger knows."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

from grammetry.config.entries import DEFAULT_TAGGER
from grammetry.errors import InputError

_MOST_TEXTS = 1000
_PASSAGE = 300  # characters
_SHORTEST = 100  # characters; the language of less is too often misjudged
_SURE = 0.9
# `zxx` is text in no language, such as code. Children's English can pass for Nigerian Pidgin.
_AS_ENGLISH = {"en", "zxx", "pcm"}
_WITH_NEWS_PIPELINE = "ca da de el es fi fr hr it ja ko lt mk nl pl pt ro ru sl sv uk"
_TAGGERS = {code: f"{code}_core_news_sm" for code in _WITH_NEWS_PIPELINE.split()} | {
    "no": "nb_core_news_sm",
    "zh": "zh_core_web_sm",
}


def check_language(texts: Iterable[str], place: str, cure: str) -> None:
    """Refuse a corpus if most passages from its first thousand texts are surely not English.

    `cure` says how to name a tagger, as in "Pass --tagger {tagger}".
    """
    sample = " ".join(part for text in islice(texts, _MOST_TEXTS) for part in _passages(text, 5))
    if len(sample) < _SHORTEST:
        return
    found = [_foreign_language(passage) for passage in _passages(sample, 100)]
    foreign = Counter(filter(None, found))
    if 2 * foreign.total() <= len(found):
        return
    code = foreign.most_common(1)[0][0]
    if code in _TAGGERS:
        advice = f"{cure.format(tagger=_TAGGERS[code])}."
    else:
        advice = (
            "spaCy publishes no tagger for it. Tag the texts with another program and give them as "
            f"CoNLL-U files, or find a spaCy pipeline for it. {cure.format(tagger='FOLDER')} to "
            "use the pipeline in that folder."
        )
    raise InputError(
        f"{place} seems to be in {_name(code)}, and the default tagger knows only English. "
        f"{advice} If the text is English after all, name {DEFAULT_TAGGER} as the tagger, which "
        "overrides this check."
    )


def _passages(text: str, most: int) -> list[str]:
    """Passages that are spread evenly over a text, and do not overlap."""
    count = min(most, max(len(text) // _PASSAGE, 1))
    starts = (number * len(text) // count for number in range(count))
    return [text[start : start + _PASSAGE] for start in starts]


def _foreign_language(passage: str) -> str | None:
    """The likeliest two languages count together, since Croatian and Bosnian share their odds."""
    likeliest = _identifier().rank(passage)[:2]
    is_sure = sum(odds for code, odds in likeliest if code not in _AS_ENGLISH) > _SURE
    return likeliest[0][0] if is_sure else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _name(code: str) -> str:
    from spacy.util import get_lang_class  # takes seconds

    try:
        return get_lang_class("nb" if code == "no" else code).__name__
    except ImportError:
        return f"the language whose ISO 639 code is '{code}'"
