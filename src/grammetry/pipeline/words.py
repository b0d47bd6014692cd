"""The job that selects a corpus's documents, and tags those that the cache lacks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import cache
from itertools import chain, islice
from pathlib import Path

from grammetry.config.plan import Plan, Sample
from grammetry.corpus.document import Document
from grammetry.corpus.excerpts import Tagged, taggable
from grammetry.corpus.given import EVERY
from grammetry.corpus.language import check_language
from grammetry.corpus.selection import Selected
from grammetry.corpus.tagger import Tagger
from grammetry.engine.words import tag_documents
from grammetry.progress import progress
from grammetry.store.cache import WordsCache
from grammetry.store.paths import Paths
from grammetry.store.records import TaggerRecord
from grammetry.store.words import write_sample


def tag(plan: Plan, sample: str) -> None:
    reader = SampleReader(plan, sample)
    reader.write(reader.tagged())


def select(plan: Plan, sample: Sample, tagger: Callable[[], Tagger] | None) -> Selected:
    """A sample's documents. A comparison takes them all, whole, and only the topic probe labels."""
    entry = plan.corpora[sample.corpus]
    path = Path(entry.path or Paths(plan).corpus(sample.corpus)).expanduser()
    if sample.purpose == "compare":
        whole = entry.reading.without_labels.model_copy(update={"cut": False})
        return Selected(path, whole, EVERY, "whitespace", False, tagger, repeats=True)
    topics = sample.purpose == "topics"
    reading = entry.reading if topics else entry.reading.without_labels
    labelled = topics and not entry.model_labelled
    return Selected(path, reading, sample.selection, sample.length, labelled, tagger)


class SampleReader:
    """Reads one sample's documents from its corpus, and tags them."""

    def __init__(self, plan: Plan, name: str) -> None:
        self._sample, self._paths = plan.samples[name], Paths(plan)
        self._entry = entry = plan.corpora[self._sample.corpus]
        self._tagger, self._cache = None, None
        if entry.tagger != "gold":
            record = TaggerRecord.read(Path(self._paths.tagger(entry.tagger)))
            self._tagger = cache(lambda: _load(record))
            self._cache = WordsCache(Path(self._paths.root), record.digest)
        self.selected = select(plan, self._sample, self._tagger)

    def tagged(self) -> Iterator[Tagged]:
        whole = self._sample.purpose == "compare"
        documents = self._in_its_language(taggable(self.selected) if whole else self.selected)
        tagged = tag_documents(documents, self._tagger, self._cache)
        with self._cache.packs if self._cache else nullcontext():
            # A comparison takes every document, and their number is not known beforehand.
            yield from progress(tagged, None if whole else self._sample.selection.max_documents)

    def write(self, tagged: Iterable[Tagged]) -> None:
        """Store these as the sample's documents, with an account of those that were left out."""
        documents = Path(self._paths.documents(self._sample.name))
        words = Path(self._paths.words(self._sample.name))
        write_sample(documents, words, tagged, self._cache.used if self._cache else ())
        self.selected.write(words.with_name("accounting.csv"), words.with_name("left_out.csv"))

    def _in_its_language(self, documents: Iterable[Document]) -> Iterable[Document]:
        """Unless the entry names a tagger, its first documents must show that it is English."""
        if "tagger" in self._entry.model_fields_set:
            return documents
        first, name = list(islice(documents := iter(documents), 200)), self._sample.corpus
        cure = f"Add `tagger: {{tagger}}` to its entry, under define.corpora.{name}"
        check_language((document.text for document in first), f"The corpus {name}", cure)
        return chain(first, documents)


def _load(record: TaggerRecord) -> Tagger:
    record.check_files()
    return Tagger(record.folder)
