"""A methods paragraph that states what this run did."""

from collections.abc import Iterator

from grammetry.config.study import Analysis
from grammetry.report.phrases import counted, listed
from grammetry.report.results import Results

_POOLING = {"mean": "the mean of its pieces", "first": "its first piece", "last": "its last piece"}
_LENGTH = {"whitespace": "counted between spaces", "tagger": "as the tagger counts them"}
_NULLS = {"untrained": "random weights", "shuffled_words": "each document's words in random order"}


def methods(results: Results) -> str:
    parts = (_documents, _words, _models, _geometry, _classifiers, _topics, _verdicts)
    return " ".join(sentence for part in parts for sentence in part(results))


def _documents(results: Results) -> Iterator[str]:
    study = results.study
    yield (
        f"We measured {_sample(results, 'curves')}, with words {_LENGTH[study.method.length]} "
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
    elif study.extraction.windows and results.probed:
        yield "Each measured document was read whole; the topic probe allowed overlapping windows."
    else:
        yield "Each document was read whole, with no truncation."


def _geometry(results: Results) -> Iterator[str]:
    method = results.study.method
    metric = "Euclidean" if method.metric == "euclidean" else method.metric
    first = "the first layer's output" if method.first_state else "the embedding output"
    yield (
        f"Within each document and layer, by {metric} distance and with punctuation "
        f"{'kept among' if method.punctuation else 'taken out of'} the neighbours, we estimated "
        f"each tag's conditional intrinsic dimension (cID; ABIDE at level {method.alpha:g}) and "
        f"its conditional information imbalance (cII) to {first} and to the last layer."
    )
    yield "Curves are unweighted means over documents, with standard errors across documents."


def _classifiers(results: Results) -> Iterator[str]:
    settings = results.study.classifiers
    if settings.corpora:
        drawn = results.tables["classification"]["n_words"]
        sizes = " to ".join(f"{n:,}" for n in sorted({drawn.min(), drawn.max()}))
        asked = f" ({settings.words:,} were asked for)" if drawn.min() < settings.words else ""
        yield (
            f"From {_sample(results, 'classifiers')} we made "
            f"{counted(settings.repetitions, 'draw')} of {sizes} words{asked}, and predicted a "
            "word's grammatical role from its local ID and ranks at every layer by logistic "
            "regression, with a fifth of each draw held out."
        )


def _topics(results: Results) -> Iterator[str]:
    if results.probed:
        sources = results.tables["label_counts"].groupby("corpus", sort=False)["source"].first()
        labels = "; ".join(f"{corpus}: {source}" for corpus, source in sources.items())
        yield (
            f"At each layer of each encoder, a logistic regression over five folds predicted the "
            f"topic of {_sample(results, 'topics')} from the mean vector of a group of words "
            f"({labels})."
        )
        fits = results.tables["topic_probe"].query("metric == 'accuracy'")
        if stopped := int(fits["n_unconverged"].sum()):
            yield f"Of its fits, {stopped:,} stopped before they converged."


def _verdicts(results: Results) -> Iterator[str]:
    study = results.study
    controls = "and then put to its controls" if study.controls else "with the controls off"
    yield (
        "Each claim was judged by a fixed threshold on a 95% interval from resampling documents "
        f"(seed {study.seed}), {controls}."
    )
    if study.variants:
        yield f"The verdicts were reached again under {counted(len(study.variants), 'variant')}."
    yield f"The analysis used grammetry {results.provenance['versions']['grammetry']}."


def _sample(results: Results, selection: str) -> str:
    analysis: Analysis = getattr(results.study, selection)
    counts = [
        f"{counted(results.documents(selection, corpus), 'document')} of {corpus}"
        for corpus in analysis.corpora
    ]
    return f"{listed(counts)} ({analysis.min_words:,} to {analysis.max_words:,} words each)"
