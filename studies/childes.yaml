# Does the geometry of children's speech change as they grow? Nine children, in 89 recordings.
# UD_English-CHILDES (Yang, Ju, Bu, Liu and Schneider, from CHILDES; CC BY-SA 4.0).
# First: git clone https://github.com/UniversalDependencies/UD_English-CHILDES (recorded at 1036d3e)
# and then: python studies/childes_table.py
study: childes
models: [minilm, shuffled]
compare:
  corpora: [children]
  by: age             # in months
  unit: child         # each child is compared with itself at other ages
  primary: {measure: cid, group: content}
  words: 100
  max_excerpts: 450   # up to five excerpts of each recording
define:
  models:
    minilm:
      id: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      title: MiniLM
    shuffled: {like: minilm, control: shuffled_words}
  corpora:
    children:
      path: utterances.csv
      id_column: [child, age]       # a recording is one child at one age
      where: {role: Target_Child}
      join: true
