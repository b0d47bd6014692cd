# The same 189 news articles at two reading levels: OneStopEnglish (Vajjala and Lučić; CC BY-SA 4.0).
# First: git clone https://github.com/nishkalavallabhi/OneStopEnglishCorpus (recorded at 37f8db3)
study: levels
models: [modernbert]
compare:
  corpora: [advanced, elementary]
  by: corpus
  unit: article       # an article's two versions are a pair
  words: 200
  max_excerpts: 189   # the first excerpt of each article
define:
  corpora:
    advanced:
      path: OneStopEnglishCorpus/Texts-SeparatedByReadingLevel/Adv-Txt
      name_pattern: (?P<article>.+)-adv
    elementary:
      path: OneStopEnglishCorpus/Texts-SeparatedByReadingLevel/Ele-Txt
      name_pattern: (?P<article>.+)-ele
