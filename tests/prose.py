"""Made-up English, with its true tags and trees."""

import random

WORDS = {
    "DET": ["the", "a", "this", "every", "some"],
    "ADJ": [
        "red",
        "old",
        "quiet",
        "heavy",
        "narrow",
        "bright",
        "cold",
        "gentle",
        "famous",
        "empty",
    ],
    "NOUN": [
        "dog",
        "river",
        "teacher",
        "window",
        "garden",
        "letter",
        "engine",
        "village",
        "doctor",
        "bridge",
        "song",
        "farmer",
        "kitchen",
        "mountain",
        "sailor",
        "blanket",
        "market",
        "painter",
        "lantern",
        "orchard",
    ],
    "VERB": [
        "found",
        "watched",
        "carried",
        "painted",
        "followed",
        "opened",
        "admired",
        "crossed",
        "visited",
        "moved",
    ],
    "ADP": ["near", "under", "behind", "with", "from"],
    "ADV": ["slowly", "often", "quietly", "rarely", "gladly"],
    "PRON": ["she", "he", "they", "we"],
    "PROPN": ["Paris", "Anna", "Kenya", "Oslo", "Maria"],
    "PUNCT": ["."],
}
# Each word of a sentence as its tag, its head (from 1; 0 is the root) and its relation.
PATTERNS = [
    "DET:3:det ADJ:3:amod NOUN:4:nsubj VERB:0:root DET:6:det NOUN:4:obj PUNCT:4:punct",
    "PRON:3:nsubj ADV:3:advmod VERB:0:root DET:5:det NOUN:3:obj ADP:7:case PROPN:3:obl "
    "PUNCT:3:punct",
    "PROPN:2:nsubj VERB:0:root PRON:2:obj ADV:2:advmod ADP:8:case DET:8:det ADJ:8:amod "
    "NOUN:2:obl PUNCT:2:punct",
]


def sentences(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        slots = [slot.split(":") for slot in rng.choice(PATTERNS).split()]
        yield [(rng.choice(WORDS[tag]), tag, head, relation) for tag, head, relation in slots]


def text(seed, count=25):
    """About seven words a sentence."""
    forms = (word[0] for sentence in sentences(seed, count) for word in sentence)
    return " ".join(forms).replace(" .", ".")


def write_treebank(path, documents, count=25):
    """A CoNLL-U file, with which a study needs no tagger and so no network."""
    lines = []
    for seed in range(documents):
        lines.append(f"# newdoc id = doc{seed}")
        for sentence in sentences(seed, count):
            for i, (form, tag, head, relation) in enumerate(sentence, 1):
                misc = "SpaceAfter=No" if i == len(sentence) - 1 else "_"
                lines.append(f"{i}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t{misc}")
            lines.append("")
    path.write_text("\n".join(lines) + "\n")
    return path
