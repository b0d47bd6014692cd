# The recorded study: the paper's design at full size, on models and text that anyone can fetch.
study: news
models: [modernbert, smollm2]
curves: {corpora: [news], min_words: 1000, max_words: 1500, max_documents: 200}
classifiers: {corpora: [news], min_words: 500, max_words: 1000, max_documents: 150}
topics: {corpora: [medical_abstracts], max_documents: 900}
activations: {mode: delete, max_gb: 20}
jobs: {documents: 25}
