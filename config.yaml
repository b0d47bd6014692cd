# The default study: the whole paper in small, sized for a laptop.
# docs/reference/config.md describes every key, and docs/reference/terms.md the words used here.
# A study given with --configfile inherits nothing from here.

study: demo                      # results go to results/demo/
models: [modernbert, smollm2]    # built-in entries, or your own under `define`

curves:                          # cID and cII over layers: Figures 1 and 4
  corpora: [news]                # built-in entries, or your own under `define`
  min_words: 1000                # a document's length, bounds included
  max_words: 1500
  max_documents: 16              # the first that qualify; the rest are counted
  groupings: []                  # besides upos: class, deprel, head_direction, feats.Number, ...

classifiers:                     # grammatical role from geometry: Tables 1 and 3-6
  corpora: [news]                # [] leaves this part out
  min_words: 500
  max_words: 1000
  max_documents: 12
  words: 3000                    # in one draw; the paper has 10,000
  repetitions: 3                 # the paper has 20

topics:                          # the topic probe, for encoders: Figures 2 and 3 and Table 2
  corpora: [news_sections]       # [] leaves this part out
  min_words: 50
  max_words: 150
  max_documents: 80

pooled:                          # clouds across documents, in which both classes repeat equally often
  corpora: [news]                # among those of the curves; [] leaves this part out
  forms: 50                      # of each class, at most
  occurrences: 8                 # of each form, every one from a different document

compare:                         # do groups of documents differ? See docs/how-to/compare.md
  corpora: []                    # [] leaves this part out
  by: corpus                     # or a column of metadata: groups, or a number
  reference: null                # the group that the others are set against; null is the first
  unit: null                     # the column, such as the speaker, whose documents belong together
  covariates: []                 # columns to adjust for, or mattr, ttr, length and word_length
  primary: null                  # the outcome that is tested alone, as {measure: cid, group: content}
  interaction: null              # a column, such as visit, with which the difference may change
  categories: []                 # columns whose numbers are codes for groups
  numbers: []                    # columns whose numbers are amounts, to be taken as they stand
  words: auto                    # in every excerpt; auto keeps about 95% of the documents
  max_excerpts: 1000             # from one corpus

series:                          # models in order, each set against the first; see docs/how-to/several-models.md
  name: step                     # what the number is
  models: {}                     # such as {early: 1000, late: 143000}

classes:                         # the tags that are reported
  function: [DET, PRON, ADP]
  content: [NOUN, VERB, ADJ, ADV]
  other: [PROPN]                 # in neither class

measures: []                     # besides cID and cII: two_nn, gride, surprisal, ...; see docs/reference/config.md

controls: true                   # such as measuring each word only once; they need no further forward pass

method:                          # the choices that the paper leaves open; see docs/method.md
  length: whitespace             # or tagger: count a document's length in the tagger's words
  pooling: mean                  # or first, last: how a word's pieces become one vector
  points: words                  # or pieces, sentences: what has a vector
  tags: []                       # keep only these tags or classes in the cloud, such as [content]
  repeats: all                   # or once: one occurrence of each form, drawn by the seed
  final_norm: true               # false takes the last state before the model's final norm
  punctuation: true              # whether punctuation marks are measured, and can be neighbours
  # metric: euclidean            # or cosine; if given, the distance for both cID and cII
  # cii_metric: cosine           # for cII alone; by default cID is Euclidean and cII by cosine
  alpha: 0.01                    # the level of ABIDE's test of constant density
  first_state: 0                 # the state that cII calls first; 0 is the embedding output

variants: {}                     # named changes to `method`, such as cosine: {metric: cosine}

extraction:
  device: auto                   # or cpu, cuda; auto takes a GPU if one works
  dtype: float32                 # or bfloat16, float16, for the forward pass alone
  windows: false                 # true reads a long text in windows, which can lower early layers' cID

activations:
  mode: keep                     # or delete, once measured; or stream, to write none
  max_gb: 20                     # when deleting, the most that is ever on disk
  max_blocks: null               # when deleting, the most blocks on disk; null follows max_gb

jobs:                            # how the work is cut into jobs; results do not depend on it
  documents: 16                  # documents in a job
  layers: null                   # layers in a geometry job; null is all

figures:
  dpi: 200                       # of the PNG files
  depth: absolute                # or relative, to compare models of different depth

report:
  text: null                     # true puts your own corpora's text and ids into report.html

seed: 0                          # of every draw, split, resampling and null model
local_folder: null               # where to look for corpora, taggers and models before downloading

define:                          # your own entries; see docs/reference/config.md
  models: {}                     # such as bert: {id: google-bert/bert-base-uncased}
  corpora: {}                    # such as mine: {path: texts/}
