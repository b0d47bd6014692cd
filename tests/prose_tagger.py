"""A spaCy pipeline that knows the words of `prose`, so that plain text needs no download."""

import prose
import spacy


def save_tagger(folder, lexicon=prose.WORDS):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    ruler = nlp.add_pipe("attribute_ruler")
    for tag, words in lexicon.items():
        ruler.add([[{"ORTH": {"IN": words}}]], {"POS": tag})
    nlp.to_disk(folder)
    return folder
