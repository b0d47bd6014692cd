"""Whether a word's ID among other people's words deserves to be a measure for short samples.

This rule was committed before the trial ran, and is not to be changed. A pilot on the children and
on 120 of the articles was known when it was written, so only GUM and the fixed reference are new.

The measure
    A word's distances r(1) to r(20) are the Euclidean ones to its 20 nearest in a reference of
    4,000 words, none of which is its own unit's. An excerpt's ID at a layer is 1 over the mean of
    ln(r(20) / r(j)), over its words and j < 20. Its value is the mean over layers 1 to 6 of MiniLM.
    The reference `own` is drawn from the corpus's other units. The reference `fixed` is the first
    excerpt of each of 40 articles of the built-in corpus `news`.

The data
    The first two excerpts of 100 words, marks included, of every document that has two: the
    recordings of UD_English-CHILDES (a unit is a child), the advanced articles of OneStopEnglish,
    and the documents of GUM. cID is that of all the words of the same excerpts. Intervals are the
    middle 95% of 2,000 resamples of whole units.

The rule
    The measure is shipped with a reference that meets all of 1 to 4, and with `fixed` if both do.

    1. It is clearly more reliable than cID. Reliability is the ICC of a document's two excerpts.
       On at least two of the three corpora it is higher than cID's by 0.10 or more, with an
       interval of that gain above zero. On no corpus is it lower than cID's, since we would tell
       everyone with short samples to prefer it.
    2. It is free of repetition. On every corpus, the correlation of the documents' values with
       their type-token ratios lies within 0.3 of zero, so that repetition accounts for under a
       tenth of their variance, and its interval lies within 0.5 of zero.
    3. Random labels give few findings. Our test of a primary outcome says yes at the level of 5% in
       at most 7% of 1,000 studies, which is three standard errors above 5%. The studies are 20
       against 20 and 8 against 40 units, of the articles and of GUM, and a slope on ages that are
       shuffled within each child.
    4. The shared reference gives few findings. Random labels cannot show this fault, since they
       are independent of the reference too. So the articles are halved by topic, along the first
       principal component of their mean vectors at the last state, and the topics are compared at
       20 against 20, 8 against 40 and 40 against 8 articles, drawn with replacement. For each
       design `own` is drawn twice more, from that many articles of each topic. `fixed` is drawn
       twice more in all, from other news. What the topics truly differ by is first taken away: it
       is their mean difference under the three references that favour neither (for `own`, the
       whole corpus's and the two of 20 against 20). What is left comes from the draw of the
       reference and the sizes of the groups. In each design at most 7% of 1,000 studies say yes.

    Three things are shown and not judged: the correlation with the type-token ratio over single
    excerpts, reliability within GUM's genres, and how often the topics differ as they stand.
"""
