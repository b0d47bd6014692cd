# A decoder of the paper's size, on the demo's articles.
study: large
models: [smollm2_large]
curves: {corpora: [news], min_words: 1000, max_words: 1500, max_documents: 16}
pooled: {corpora: [news]}
activations: {mode: stream}
jobs: {documents: 100}  # one job, since each holds 7 GB of weights

define:
  models:
    smollm2_large:
      id: HuggingFaceTB/SmolLM2-1.7B
      revision: effd688a12921b4cc83e3312b6feb579f70f9c71
      title: SmolLM2-1.7B
      layers: 24
      width: 2048
      parameters: 1712
