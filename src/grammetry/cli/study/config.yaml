# A small study. `snakemake -n` shows its jobs, `snakemake check_study --cores 1` fetches and checks
# all that it needs, and `snakemake --cores all` runs it. After an edit, only what changed runs again.

study: mine                      # results go to results/mine/
models: [modernbert]             # or smollm2, bigbird, gemma, llama, or your own under `define`

curves:                          # cID and cII over layers: Figures 1 and 4
  corpora: [news]                # English news, or your own under `define`
  min_words: 1000                # a document's length, bounds included
  max_words: 1500
  max_documents: 8               # the first that qualify; the rest are counted
  groupings: []                  # besides upos: class, deprel, head_direction, feats.Number, ...

classifiers:                     # grammatical role from geometry: Tables 1 and 3-6
  corpora: []                    # [news] switches this part on
  min_words: 500
  max_words: 1000
  max_documents: 12
  words: 3000                    # in one draw; the paper has 10,000
  repetitions: 3                 # the paper has 20

topics:                          # the topic probe, on labelled documents: Figures 2 and 3
  corpora: []                    # [news_sections] switches this part on
  min_words: 50
  max_words: 150
  max_documents: 80

classes:                         # the tags that are reported
  function: [DET, PRON, ADP]
  content: [NOUN, VERB, ADJ, ADV]
  other: [PROPN]                 # in neither class

controls: true                   # the controls that need no further forward pass

extraction:
  device: auto                   # or cpu, cuda; auto takes a GPU if one works
  windows: false                 # true reads a long text in windows, which can lower early layers' cID

activations:
  mode: keep                     # about 0.1 GB a document here; or delete, once measured

define:                          # your own entries, used once a list above names them
  models:
    # gpt2: {id: openai-community/gpt2}
  corpora:
    # texts: {path: texts/}                          # a folder of .txt files
    # table: {path: articles.csv, text_column: body}
    # treebank: {path: es.conllu, pack_words: 1200}
    # german: {path: texte/, tagger: de_core_news_sm}
