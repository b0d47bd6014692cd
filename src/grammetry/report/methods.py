"""A methods paragraph that states what this run did."""

from collections.abc import Iterator

from grammetry.analyses.reporting import Results, counted, listed, section_code

_POOLING = {"mean": "the mean of its pieces", "first": "its first piece", "last": "its last piece"}
_LENGTH = {"whitespace": "counted between spaces", "tagger": "as the tagger counts them"}
_NULLS = {"untrained": "random weights", "shuffled_words": "each document's words in random order"}


def methods(results: Results) -> str:
    """The documents, words and models, and then what each analysis says of itself."""
    analyses = [getattr(code, "methods", None) for code in section_code(results.study).values()]
    parts = [_documents, _words, _models, *filter(None, analyses)]
    sentences = [sentence for part in parts for sentence in part(results)]
    version = results.provenance["versions"]["grammetry"]
    return " ".join([*sentences, f"The analysis used grammetry {version}."])


def _documents(results: Results) -> Iterator[str]:
    study = results.study
    if not study.curves.corpora:
        return
    yield (
        f"We measured {results.sample('curves')}, with words {_LENGTH[study.method.length]} "
        "and documents taken in the order of their corpus."
    )
    packed = results.tables["counts"].query("quantity == 'packed_documents'")
    known = dict(zip(packed["corpus"], packed["value"], strict=True))
    for name, corpus in study.define.corpora.items():
        if known.get(name):
            yield (
                f"In {name}, {counted(int(known[name]), 'document')} had been packed from loose "
                "sentences, and so need not be running text."
            )
        elif corpus.pack_words and name not in known:
            yield f"Any loose sentences of {name} were packed into documents."
        if corpus.cut:
            yield f"Texts of {name} that were too long were cut at sentence ends."


def _words(results: Results) -> Iterator[str]:
    versions = {tagger["name"]: tagger["version"] for tagger in results.provenance["taggers"]}
    corpora: dict[str, list[str]] = {}
    for name, corpus in results.study.define.corpora.items():
        spacy = f"spaCy's {corpus.tagger} {versions.get(corpus.tagger, '')}".strip()
        source = "the treebank's own annotation" if corpus.tagger == "gold" else spacy
        corpora.setdefault(source, []).append(name)
    sources = [f"{source} ({', '.join(names)})" for source, names in corpora.items()]
    classes = results.study.classes
    yield f"Words and tags came from {listed(sources if len(sources) > 1 else corpora)}."
    yield f"Function words are {listed(classes.function)}; content words {listed(classes.content)}."


def _models(results: Results) -> Iterator[str]:
    study, records = results.study, results.provenance["models"]
    models = [
        f"{title} ({records[name]['id']}; {records[name]['family']}, "
        f"{counted(records[name]['layers'], 'layer')})"
        for name, title in results.trained.items()
    ]
    yield (
        f"We ran {listed(models)} in {study.extraction.dtype}, and took as a word's vector "
        f"{_POOLING[study.method.pooling]}."
    )
    for name, title in results.titles.items():
        if control := study.define.models[name].control:
            yield f"“{title}” is a null model, with {_NULLS[control]}."
    windowed = results.tables["accounting"].query("reason == 'read_in_windows' and count > 0")
    counts = [
        f"{counted(row['count'], 'document')} of {row['corpus']} for the {row['selection']} in "
        f"{results.titles[row['model']]}"
        for _, row in windowed.iterrows()
    ]
    if counts:
        yield f"Documents over the context were read in overlapping windows: {listed(counts)}."
    else:
        yield "Each measured document was read whole, with no truncation."
