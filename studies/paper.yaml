# The paper as published. Gemma and Llama are gated: accept their licences on the Hub and run
# `hf auth login`, or leave them out with --config 'models=[modernbert,bigbird]'.
study: paper
models: [modernbert, bigbird, gemma, llama]
curves: {corpora: [pile], min_words: 1000, max_words: 1500, max_documents: 768}
classifiers: {corpora: [pile], min_words: 500, max_words: 1000, max_documents: 2560}
# Pile-10k is expected to hold about 1,400 abstracts; the cap leaves room for all of them.
topics: {corpora: [pile_pubmed], min_words: 1, max_words: 1500, max_documents: 1600}
pooled: {corpora: [pile]}
# BigBird takes 4,096 pieces, which 1,500 words of source code can exceed. Such a document is read
# in windows rather than cut short or dropped, and accounting.csv counts it.
extraction: {windows: true}
activations: {mode: delete, max_gb: 200}
jobs: {documents: 32}

define:
  models:
    # Published as a pickle, which torch's restricted loader reads.
    bigbird: {allow_pickle: true}
  # To use your own specialty labels in place of the model's, give a table of id and label,
  # in which an id is the row's number in Pile-10k, counted from 1:
  # corpora:
  #   pile_pubmed: {labels_file: specialties.csv}
