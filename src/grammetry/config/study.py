"""Every key of a study's config, with its default."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, NonNegativeInt, PositiveInt, model_validator

from grammetry.config.entries import ConfigSection, Entries, Name
from grammetry.config.limits import MAX_WORDS
from grammetry.errors import InputError, suggest

UPOS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
"""The tags of Universal Dependencies."""


class Classes(ConfigSection):
    """Which tags are function words, which are content words, and which are reported apart."""

    function: tuple[str, ...] = Field(default=("DET", "PRON", "ADP"), min_length=1)
    """The tags of function words."""
    content: tuple[str, ...] = Field(default=("NOUN", "VERB", "ADJ", "ADV"), min_length=1)
    """The tags of content words."""
    other: tuple[str, ...] = ("PROPN",)
    """Tags that are reported, and are in neither class."""

    @model_validator(mode="after")
    def _disjoint(self) -> Self:
        if twice := sorted({tag for tag in self.tags if self.tags.count(tag) > 1}):
            raise ValueError(f"{twice[0]} is listed twice; keep it in one class")
        return self

    @property
    def tags(self) -> tuple[str, ...]:
        """Every reported tag, in the order of tables and legends."""
        return self.content + self.other + self.function

    @property
    def class_of(self) -> dict[str, str]:
        """Maps a tag to `function` or `content`; the other tags are absent."""
        return dict.fromkeys(self.function, "function") | dict.fromkeys(self.content, "content")


Length = Literal["whitespace", "tagger"]
Pooling = Literal["mean", "first", "last"]
Points = Literal["words", "pieces", "sentences"]
Repeats = Literal["all", "once"]
Dtype = Literal["float32", "bfloat16", "float16"]
Device = Literal["auto", "cpu", "cuda"]
Depth = Literal["absolute", "relative"]

SURPRISAL = "surprisal"
"""The one measure that the forward pass gives, and not the geometry."""

GROUPING = r"^(upos|class|deprel|head_direction|form|pieces|shared|(feats|misc)\.\S+|file:.+)$"


class Selection(ConfigSection):
    """Which documents of a corpus are taken."""

    min_words: PositiveInt = 1000
    """The shortest document that is taken."""
    max_words: PositiveInt = 1500
    """The longest document that is taken."""
    max_documents: PositiveInt = 64
    """The most documents to take. The first that qualify are taken, and the rest are counted."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_words > self.max_words:
            raise ValueError(f"min_words ({self.min_words}) is over max_words ({self.max_words})")
        return self


class CorpusSelection(Selection):
    corpora: tuple[Name, ...] = ()
    """The names of the corpora to use. With none, this part of the study is left out."""

    @property
    def selection(self) -> Selection:
        return Selection(**self.model_dump(include=set(Selection.model_fields)))


class Curves(CorpusSelection):
    """cID and cII over layers: Figures 1 and 4."""

    corpora: tuple[Name, ...] = ("news",)
    """The names of the corpora to use. The topic probe is compared with the curves of the first. If
    a study has `compare` and no `curves`, it draws no curves and tests no claim of the paper."""
    groupings: tuple[Annotated[str, Field(pattern=GROUPING)], ...] = ()
    """Ways to group words besides `upos`: class, deprel, head_direction, form, pieces, shared,
    feats.NAME, misc.NAME or file:PATH."""


class Classifiers(CorpusSelection):
    """Grammatical role from geometry: Tables 1 and 3-6."""

    min_words: PositiveInt = 500
    """The shortest document that is taken."""
    max_words: PositiveInt = 1000
    """The longest document that is taken."""
    words: int = Field(default=10_000, ge=100)
    """The words in one draw."""
    repetitions: PositiveInt = 20
    """The number of draws."""


class Topics(CorpusSelection):
    """The topic probe, for encoders: Figures 2 and 3 and Table 2."""

    min_words: PositiveInt = 20
    """The shortest document that is taken."""
    max_words: PositiveInt = 500
    """The longest document that is taken."""


FEWEST_FORMS = 10


class Pooled(ConfigSection):
    """Clouds of words from many documents, in which both classes repeat equally often."""

    corpora: tuple[Name, ...] = ()
    """Corpus entries among those of `curves`, whose documents are used. With none, this part of
    the study is left out."""
    forms: int = Field(default=50, ge=FEWEST_FORMS)
    """The most forms of each class in a cloud. They are paired by frequency."""
    occurrences: int = Field(default=8, ge=2)
    """The occurrences of each form, every one from a different document."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if (words := 2 * self.forms * self.occurrences) > MAX_WORDS:
            raise ValueError(
                f"a cloud would have {words:,} words, over the limit of {MAX_WORDS:,}; lower "
                "`forms` or `occurrences`"
            )
        return self


class Outcome(ConfigSection):
    """One measure of one group of words, as the mean over layers."""

    measure: str
    """Such as cid or to_first."""
    group: str = "all"
    """A tag, function, content or all."""


class Compare(ConfigSection):
    """Whether groups of documents differ, or follow a number, on excerpts of one length."""

    corpora: tuple[Name, ...] = ()
    """The names of the corpora to use. Each is analysed alone, unless a key such as `by` names the
    column `corpus`."""
    by: str = "corpus"
    """The column of metadata that holds each document's group, or a number for a slope."""
    reference: str | None = None
    """The group that the others are set against; by default the first in sorted order. Naming
    one makes groups of a column of numbers."""
    unit: str | None = None
    """The column, such as the speaker, whose documents belong together; by default each stands
    alone."""
    covariates: tuple[str, ...] = ()
    """Columns to adjust for: numbers, or categories. The cheap features mattr, ttr, length and
    word_length can be named too."""
    primary: Outcome | None = None
    """The outcome that decides the answer, as in `{measure: cid, group: content}`. It is tested
    alone, and all other tests are then exploratory."""
    interaction: str | None = None
    """A column, such as visit. It asks also whether the difference or slope changes with it."""
    categories: tuple[str, ...] = ()
    """Columns whose numbers are codes for groups, such as sites 1, 2 and 3."""
    numbers: tuple[str, ...] = ()
    """Columns whose numbers are amounts, to be taken as they stand."""
    words: Annotated[int, Field(ge=50, le=MAX_WORDS)] | Literal["auto"] = "auto"
    """The measured words in every excerpt, at least 50. `auto` takes the longest length up to 200
    that keeps about 95% of the documents on each side. Punctuation marks count, unless `method`
    drops them."""
    max_excerpts: PositiveInt = 1000
    """The most from one corpus. Beyond it, the longest documents lose their last excerpts."""

    @model_validator(mode="after")
    def _a_question(self) -> Self:
        columns = [self.by, *filter(None, [self.unit]), *self.covariates]
        if twice := [name for name in columns if columns.count(name) > 1]:
            raise ValueError(f"'{twice[0]}' is named twice among by, unit and covariates")
        if self.interaction and self.interaction in (self.by, self.unit):
            raise ValueError("`interaction` must name another column than `by` and `unit`")
        if self.by != "corpus" and not self.corpora:
            raise ValueError("list the `corpora` whose documents are compared")
        if self.by == "corpus" and len(self.corpora) == 1:
            raise ValueError("give `by`, the column that holds the groups, or a second corpus")
        if both := sorted(set(self.categories) & set(self.numbers)):
            raise ValueError(f"'{both[0]}' is among both categories and numbers; keep it in one")
        return self

    @property
    def longest(self) -> int:
        """The most words that an excerpt can have."""
        return 200 if self.words == "auto" else self.words


class Series(ConfigSection):
    """Models in order, each set against the first on the documents of `curves`."""

    name: str = Field(default="step", min_length=1)
    """What the number is, such as step or parameters."""
    models: dict[Name, FiniteFloat] = {}
    """Each model's number, as in `{early: 1000, late: 143000}`. They are the study's `models`
    too, unless it lists its own."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if len(self.models) == 1 or len(set(self.models.values())) < len(self.models):
            raise ValueError("list at least two `models`, and give each a number of its own")
        return self

    @property
    def ordered(self) -> list[str]:
        return sorted(self.models, key=self.models.__getitem__)


class _Choices(ConfigSection):
    """The choices that change geometry and leave activations as they are."""

    punctuation: bool = True
    """Whether punctuation marks are measured too, and so can be neighbours."""
    metric: Literal["euclidean", "cosine"] = "euclidean"
    """The distance for cID. If you give it, it is the distance for cII too."""
    cii_metric: Literal["euclidean", "cosine"] | None = "cosine"
    """The distance for cII, which rests on neighbours and their ranks. If you give `metric` and
    leave this out, it follows `metric`."""
    alpha: float = Field(default=0.01, gt=0, lt=1)
    """The level of ABIDE's test of constant density."""
    first_state: int = Field(default=0, ge=0, le=1)
    """The state that cII calls first: 0, the embedding output, or 1."""

    @model_validator(mode="before")
    @classmethod
    def _a_given_metric_sets_both(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("cii_metric") is None:
            return given | {"cii_metric": given.get("metric", "cosine")}
        return given


class Estimator(_Choices):
    """All that decides a document's geometry, given its states."""

    measures: dict[str, str] = {}
    """The further measures by name, each of a user's own with the digest of its files."""
    without_outliers: bool = False
    """Whether a document that has outliers is measured again without them."""
    # These are in the cache's keys only where they are not the default.
    points: Points = Field(default="words", exclude_if=lambda points: points == "words")
    tags: tuple[str, ...] = Field(default=(), exclude_if=lambda tags: not tags)
    """The tags that lie in the cloud, with each class spelt out; by default all."""
    draw: int | None = Field(default=None, exclude_if=lambda seed: seed is None)
    """The seed that draws one occurrence of each form, or None to keep them all."""
    as_many: bool = Field(default=False, exclude_if=lambda asked: not asked)
    """Whether the draw instead takes as many words at random, repeats and all."""


class Method(_Choices):
    """The choices that the paper leaves open."""

    length: Length = "whitespace"
    """Count a document's length between spaces, or in the tagger's words."""
    pooling: Pooling = "mean"
    """How the pieces of a word, or of a sentence, become one vector."""
    points: Points = "words"
    """What has a vector: each word, each of the model's pieces, or each sentence. A piece has the
    tag of its word, and a sentence has none."""
    tags: tuple[str, ...] = ()
    """Keep only these tags, or the classes `function`, `content` and `other`, in the cloud; by
    default all. The model still reads the whole text."""
    repeats: Repeats = "all"
    """`once` keeps one occurrence of each lower-cased form, drawn by the seed."""
    final_norm: bool = True
    """If false, the last state is what leaves the last layer, before the model's final norm."""

    @model_validator(mode="after")
    def _a_cloud(self) -> Self:
        known = [*Classes.model_fields, *UPOS]
        for tag in (tag for tag in self.tags if tag not in known):
            hint = suggest(tag.upper() if tag.upper() in UPOS else tag, known).rstrip(".")
            raise ValueError(f"'{tag}' in `tags` is neither a tag nor a class. {hint}")
        if self.points == "sentences" and (self.tags or not self.punctuation):
            raise ValueError("a sentence has no tag, so leave out `tags` and `punctuation`")
        if not self.punctuation and "PUNCT" in self.tags:
            raise ValueError("PUNCT is among `tags`, so leave out `punctuation: false`")
        return self

    @property
    def of_states(self) -> dict[str, Any]:
        """The choices that change the activations. The others change only what is measured."""
        return {"pooling": self.pooling, "points": self.points, "final_norm": self.final_norm}

    @property
    def changes_size(self) -> bool:
        """Whether texts with equally many measured words can have unequally many points."""
        return self.points != "words" or bool(self.tags) or self.repeats == "once"

    def estimator(self, classes: Classes, seed: int, **further: Any) -> Estimator:
        tags = {tag for name in self.tags for tag in dict(classes).get(name, [name])}
        if self.tags and not tags:
            raise InputError("`tags` names a class that is empty. List the tags themselves.")
        return Estimator(
            **self.model_dump(include={*_Choices.model_fields, "points"}),
            tags=tuple(sorted(tags)),
            draw=seed if self.repeats == "once" else None,
            **further,
        )


class Extraction(ConfigSection):
    """How models are run."""

    device: Device = "auto"
    """`auto` takes a GPU if one works, and else the CPU. `cuda` stops if none works."""
    dtype: Dtype = "float32"
    """The precision of the forward pass. States are always stored as float32."""
    windows: bool = False
    """Read a document that is too long for a model in overlapping windows, not refuse it. In a
    model with learnt positions, such as GPT-2, this lowers the early layers' cID."""


class Activations(ConfigSection):
    """What becomes of word vectors."""

    mode: Literal["keep", "delete", "stream"] = "keep"
    """Keep them, delete each block once it is measured, or measure without writing them."""
    max_gb: float = Field(default=20, gt=0, allow_inf_nan=False)
    """When deleting, the most that is ever on disk."""
    max_blocks: PositiveInt | None = None
    """When deleting, the most blocks on disk; by default as many as `max_gb` should hold."""


class Jobs(ConfigSection):
    """How the work is cut into jobs. Results do not depend on it."""

    documents: PositiveInt = 16
    """Documents in a job. As many excerpts as fit into 1,500 words count as one."""
    layers: PositiveInt | None = None
    """Layers in a geometry job; by default all."""


class Figures(ConfigSection):
    """How figures are drawn."""

    dpi: PositiveInt = 200
    """The resolution of PNG files."""
    depth: Depth = "absolute"
    """Plot Figures 1 and 4 against the layer, or against the layer over the model's depth."""


class Report(ConfigSection):
    """What report.html holds."""

    text: bool | None = None
    """Whether it holds text, ids and paths of your corpora. By default it holds them only for
    the built-in corpora, which are public."""


class Study(ConfigSection):
    """A study's whole config."""

    study: Name
    """The study's name, and its folder under results/. It must be given."""
    models: tuple[Name, ...] = Field(default=("modernbert", "smollm2"), min_length=1)
    """The models to measure, by their built-in names or their names under `define`."""
    curves: Curves = Curves()
    classifiers: Classifiers = Classifiers()
    topics: Topics = Topics()
    pooled: Pooled = Pooled()
    compare: Compare = Compare()
    series: Series = Series()
    classes: Classes = Classes()
    measures: tuple[str, ...] = ()
    """Besides cID and cII: two_nn, gride, overlap, mean_cosine, next_cosine, effective_rank,
    pca_90, or your own as FILE.py:FUNCTION. effective_rank and pca_90 describe the whole cloud, so
    they have only the group `all`. gride gives a measure for each scale, such as gride_8."""
    controls: bool = True
    """Whether to run the controls, such as measuring each word only once. They use the same
    forward passes as the curves."""
    method: Method = Method()
    variants: dict[Name, Method] = {}
    """Named changes to `method`, as in `cosine: {metric: cosine}`. Each gets a scorecard."""
    extraction: Extraction = Extraction()
    activations: Activations = Activations()
    jobs: Jobs = Jobs()
    figures: Figures = Figures()
    report: Report = Report()
    seed: NonNegativeInt = 0
    """Seeds every draw, split, resampling and null model."""
    local_folder: Path | None = None
    """A folder in which to look for corpora, taggers and models before any download."""
    define: Entries = Entries()

    @property
    def measure_names(self) -> list[str]:
        return [measure.rpartition(":")[2] for measure in self.measures]
