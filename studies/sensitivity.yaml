# Which verdicts depend on a choice that the paper leaves open.
study: sensitivity
models: [modernbert]
# The classifiers share the curves' documents, so that each variant needs one pass.
curves: {corpora: [news], min_words: 1000, max_words: 1500, max_documents: 30}
classifiers: {corpora: [news], min_words: 1000, max_words: 1500, max_documents: 30, repetitions: 5}
activations: {mode: delete}
jobs: {documents: 30}

variants:
  first_piece: {pooling: first}
  last_piece: {pooling: last}
  cosine: {metric: cosine}  # for cID too
  alpha_strict: {alpha: 0.001}
  alpha_loose: {alpha: 0.05}
  no_punctuation: {punctuation: false}
  tagger_length: {length: tagger}
  state_1_first: {first_state: 1}
  before_final_norm: {final_norm: false}
