# The recorded study: the paper's design at full size, on models and text that anyone can fetch.
study: news
models: [modernbert, smollm2, modernbert_untrained, modernbert_shuffled, smollm2_untrained, smollm2_shuffled]
curves: {corpora: [news], min_words: 1000, max_words: 1500, max_documents: 200}
classifiers: {corpora: [news], min_words: 500, max_words: 1000, max_documents: 150}
topics: {corpora: [medical_abstracts], max_documents: 900}
pooled: {corpora: [news]}
variants: {euclidean: {cii_metric: euclidean}}
activations: {mode: delete, max_gb: 20}
jobs: {documents: 25}

define:
  # The null models read the first 25 documents of the curves, and of the classifiers.
  models:
    modernbert_untrained: {like: modernbert, control: untrained, max_documents: 25, title: "ModernBERT, untrained"}
    modernbert_shuffled: {like: modernbert, control: shuffled_words, max_documents: 25, title: "ModernBERT, words shuffled"}
    smollm2_untrained: {like: smollm2, control: untrained, max_documents: 25, title: "SmolLM2, untrained"}
    smollm2_shuffled: {like: smollm2, control: shuffled_words, max_documents: 25, title: "SmolLM2, words shuffled"}
