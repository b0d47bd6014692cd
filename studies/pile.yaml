# Real text of the paper's corpus, but little of it: 100 documents of the Pile (Gao et al. 2020),
# as the pattern-lens repository carries them. Texts over max_words are cut at sentence ends.
study: pile
models: [modernbert]
curves: {corpora: [pile_100], min_words: 1000, max_words: 1500, max_documents: 32}
classifiers: {corpora: [pile_100], min_words: 500, max_words: 1000, max_documents: 48}
variants: {euclidean: {cii_metric: euclidean}}
measures: [two_nn, overlap, mean_cosine]
activations: {mode: delete}

define:
  corpora:
    pile_100:
      url: https://raw.githubusercontent.com/mivanit/pattern-lens/0c50ad2469d2ddb1e9200eae70b8c5a81e5d0cd5/data
      files:
        pile_100.jsonl: 20e9723fb51fff76b4ab90716d93d23ad290f960897c18b25f56dbfeaf68d01e
      cut: true
