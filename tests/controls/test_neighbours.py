from collections import defaultdict
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from planted import neighbour_tables

from grammetry.analyses.controls.neighbours import VALUES
from grammetry.geometry.result import Geometry, Measured

GROUPS = ["DET", "NOUN"]
SENTENCE = 10


def random_words(rng, n=90, tags=("DET", "NOUN", "VERB")):
    """Sentences in which most heads are the next word, and the last word is the root."""
    row = np.arange(n)
    start = row - row % SENTENCE
    anywhere = start + (row + rng.integers(1, SENTENCE, n)) % SENTENCE
    head = np.where(rng.random(n) < 0.6, row + 1, anywhere)
    columns = {
        "word": row,
        "form": rng.choice(["The", "the", "a", "nan", "cat", "sat", "mat"], n),
        "upos": rng.choice(tags, n),
        "sentence": row // SENTENCE,
        "head": np.where(row % SENTENCE == SENTENCE - 1, -1, head),
    }
    return pd.DataFrame(columns)


def measured(words, plain, barred=None):
    unused = dict.fromkeys(field.name for field in fields(Geometry))
    used = {"layers": np.arange(len(plain)), "neighbour": plain, "barred_neighbour": barred}
    return Measured(0, words, Geometry(**unused | used))


def with_random_neighbours(words, rng, pull=0.0):
    """Three layers of neighbours, drawn evenly or with a `pull` towards nearby words."""
    row, form = np.arange(len(words)), words.form.str.lower().to_numpy(str)
    distance = rng.random((3, len(row), len(row))) + pull * np.abs(row[:, None] - row)
    bars = row[:, None] == row, form[:, None] == form
    return measured(words, *(np.where(bar, np.inf, distance).argmin(axis=2) for bar in bars))


def brute_force(document, all_tags):
    """Yields (table, neighbour, group, what, layer, share, chance), one pair of words at a time."""
    w = list(document.words.itertuples())
    tests = {
        ("relations", "same_form"): lambda a, b: a.form.lower() == b.form.lower(),
        ("relations", "adjacent"): lambda a, b: abs(a.word - b.word) == 1,
        **{("tags", tag): lambda a, b, tag=tag: b.upos == tag for tag in all_tags},
    }
    if any(a.head >= 0 for a in w):
        tests["relations", "head"] = lambda a, b: a.head == b.Index
        tests["relations", "dependent"] = lambda a, b: b.head == a.Index
    kinds = {"plain": document.geometry.neighbour, "barred": document.geometry.barred_neighbour}
    for kind, group in [(kind, group) for kind in kinds for group in GROUPS]:
        candidates = {
            a: [b for b in w if b != a and (kind == "plain" or a.form.lower() != b.form.lower())]
            for a in w
            if a.upos == group
        }
        if len(candidates) < 10:
            continue
        for layer, found in enumerate(kinds[kind]):
            for (table, what), test in tests.items():
                share = np.mean([test(a, w[found[a.Index]]) for a in candidates])
                chance = np.mean([np.mean([test(a, b) for b in c]) for a, c in candidates.items()])
                yield table, kind, group, what, layer, share, chance
            for matched in "offset", "offset+tag":
                if pairs := matched_heads(candidates, found, with_tag=matched != "offset"):
                    yield "heads", kind, group, matched, layer, *np.mean(pairs, axis=0)


def matched_heads(candidates, found, with_tag):
    """For each head with a match: whether it is the neighbour, and how often its matches are."""
    heads, others = [], defaultdict(list)
    for a in candidates:
        for b in candidates[a]:
            stratum, hit = (b.word - a.word, with_tag and b.upos), found[a.Index] == b.Index
            if a.head == b.Index:
                heads.append((stratum, hit))
            elif a.sentence == b.sentence:
                others[stratum].append(hit)
    return [(hit, np.mean(others[stratum])) for stratum, hit in heads if others[stratum]]


def test_agrees_with_a_brute_force_statement():
    rng = np.random.default_rng(0)
    corpus = [
        random_words(rng),
        random_words(rng, tags=["DET", "NOUN", "PUNCT"]),
        random_words(rng).assign(word=rng.choice([1, 1, 1, 2], 90).cumsum()),  # dropped words
        random_words(rng).assign(head=-1),
        random_words(rng, n=30, tags=["DET"] * 5 + ["NOUN"]),  # too few nouns
    ]
    documents = [with_random_neighbours(words, rng, pull=0.1) for words in corpus]
    tables = neighbour_tables(iter(documents), groups=GROUPS)

    keys = ["neighbour", "group", "what", "layer"]
    rows = [row for d in documents for row in brute_force(d, ["DET", "NOUN", "PUNCT", "VERB"])]
    plain = pd.DataFrame(rows, columns=["table", *keys, "share", "chance"])
    plain["excess"] = plain.share - plain.chance
    expected = plain.groupby(["table", *keys]).agg(
        mean=("share", "mean"),
        se=("share", "sem"),
        n_documents=("share", "size"),
        chance=("chance", "mean"),
        excess=("excess", "mean"),
        excess_se=("excess", "sem"),
    )
    for name, table in {
        "relations": tables.relations.rename(columns={"relation": "what"}),
        "tags": tables.tags.rename(columns={"tag": "what"}),
        "heads": tables.heads.rename(columns={"matched": "what"}).drop(columns="compared"),
    }.items():
        actual = table.set_index(keys).sort_index()
        pd.testing.assert_frame_equal(actual, expected.loc[name], atol=1e-7)


def test_random_neighbours_sit_at_chance():
    rng = np.random.default_rng(1)
    documents = (with_random_neighbours(random_words(rng), rng) for _ in range(100))
    for table in vars(neighbour_tables(documents, groups=GROUPS)).values():
        assert (table.excess.abs() <= 4 * table.excess_se).all()


def planted(choose, words=None, matched="offset"):
    """The plain rows for DET when `choose` names each word's neighbour, or -1 for a far word."""
    words = random_words(np.random.default_rng(2), n=400) if words is None else words
    chosen = np.asarray(choose(words))
    found = np.where((chosen >= 0) & (chosen < len(words)), chosen, (words.word + 50) % len(words))
    tables = neighbour_tables([measured(words, found[None])], groups=["DET"])
    relations = tables.relations.query("neighbour == 'plain'").set_index("relation")
    return relations, tables.heads.set_index(["neighbour", "matched"]).loc["plain", matched]


@pytest.mark.parametrize("step", [1, -1, 2])
def test_a_fixed_offset_gives_heads_no_advantage(step):
    _, heads = planted(lambda words: words.word + step)
    assert heads["mean"] > 0
    assert heads.excess == pytest.approx(0, abs=1e-12)


def test_the_next_word_passes_for_the_head_against_uniform_chance_alone():
    relations, _ = planted(lambda words: words.word + 1)
    assert relations.excess["head"] > 0.5


def test_always_the_head_gives_the_whole_advantage():
    _, heads = planted(lambda words: words["head"])
    assert (heads["mean"], heads.chance, heads.excess) == (1, 0, 1)


def test_a_liking_for_the_heads_tag_gives_no_advantage_once_tags_are_matched():
    words = random_words(np.random.default_rng(5), n=400)
    words.loc[words["head"][words["head"] >= 0].sample(frac=0.5, random_state=0), "upos"] = "NOUN"
    next_if_noun = np.where(words.upos.shift(-1) == "NOUN", words.word + 1, -1)
    assert planted(lambda _: next_if_noun, words)[1].excess > 0.1
    assert planted(lambda _: next_if_noun, words, "offset+tag")[1].excess == pytest.approx(0)


def test_heads_with_no_comparison_are_left_out_and_counted():
    words = random_words(np.random.default_rng(3), n=200)
    place = words.word % SENTENCE
    words["upos"] = np.where(place.isin([0, 5]), "DET", "NOUN")
    # Offset +9 leaves the sentence from place 5, so every word found there is a head.
    words["head"] = np.select([place == 0, place == 5], [words.word + 9, words.word + 1], -1)
    _, heads = planted(lambda words: words.word + 9, words)
    assert (heads["mean"], heads.compared) == (0, 0.5)

    words["head"] = np.where(words.upos == "DET", words.word + 1, -1)
    relations, heads = planted(lambda words: words["head"], words)
    assert relations["mean"]["head"] == 1
    assert np.isnan(heads.excess) and heads.n_documents == 0


@pytest.mark.filterwarnings("error")
def test_what_cannot_be_measured_is_missing():
    rng = np.random.default_rng(4)
    document = with_random_neighbours(random_words(rng).assign(head=-1, form="la"), rng)
    all_barred = replace(document.geometry, barred_neighbour=np.full((3, 90), -1))
    tables = neighbour_tables([replace(document, geometry=all_barred)], groups=["DET", "ADP"])
    known = tables.relations.dropna(subset="mean")
    assert set(known.relation) == {"same_form", "adjacent"}
    assert set(known.group) == {"DET"} and set(known.neighbour) == {"plain"}
    assert len(tables.relations) == 2 * 2 * 4 * 3 and tables.relations.se.isna().all()
    assert len(tables.heads) == 2 * 2 * 2 * 3 and tables.heads["mean"].isna().all()


def test_no_documents_give_empty_tables_with_their_columns():
    tables = neighbour_tables([], groups=GROUPS)
    assert all(table.empty for table in vars(tables).values())
    assert list(tables.relations) == ["neighbour", "group", "relation", "layer", *VALUES]
    assert list(tables.tags) == ["neighbour", "group", "tag", "layer", *VALUES]
    assert list(tables.heads) == ["neighbour", "group", "matched", "layer", *VALUES, "compared"]
