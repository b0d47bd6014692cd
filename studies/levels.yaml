# The same 189 news articles at two reading levels: OneStopEnglish (Vajjala and Lučić; CC BY-SA 4.0).
# First: git clone https://github.com/nishkalavallabhi/OneStopEnglishCorpus (recorded at 37f8db3)
study: levels
models: [minilm, shuffled]
compare:
  corpora: [advanced, elementary]
  by: corpus
  unit: article       # an article's two versions are a pair
  primary: {measure: cid, group: content}
  words: 100
  max_excerpts: 378   # each version's first two excerpts, since reliability needs a repeat
define:
  models:
    minilm:
      id: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      title: MiniLM
    shuffled: {like: minilm, control: shuffled_words}
  corpora:
    advanced:
      path: OneStopEnglishCorpus/Texts-SeparatedByReadingLevel/Adv-Txt
      name_pattern: (?P<article>.+)-adv
    elementary:
      path: OneStopEnglishCorpus/Texts-SeparatedByReadingLevel/Ele-Txt
      name_pattern: (?P<article>.+)-ele
