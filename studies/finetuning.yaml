# What does fine-tuning change? DistilBERT before and after it learnt to tell sentiment (SST-2).
study: finetuning
series: {name: stage, models: {before: 0, after: 1}}
# Short enough for DistilBERT's 512 pieces.
curves: {corpora: [news], min_words: 250, max_words: 320, max_documents: 40}
controls: false
activations: {mode: stream}

define:
  models:
    before:
      id: distilbert/distilbert-base-uncased
      revision: 12040accade4e8a0f71eabdb258fecc2e7e948be
      title: DistilBERT
    after:
      id: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      revision: 714eb0fa89d2f80546fda750413ed43d93601a13
      title: DistilBERT on SST-2
