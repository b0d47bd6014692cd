# Do two groups differ? Name your own files and columns below. Then `grammetry preview .` shows
# what would be measured, `snakemake check_study --cores 1` checks it, and `snakemake --cores all` runs it.
# The manual walks through a study like this in docs/tutorials/compare-speakers.md.

study: mine                      # results go to results/mine/
models: [modernbert]             # or smollm2, or your own under `define`

compare:
  corpora: [interviews]
  by: group                      # a column of metadata: groups, or a number such as age
  unit: participant              # whose documents belong together; null lets each stand alone
  covariates: []                 # columns to adjust for, such as [age, sex] or [mattr]
  primary: null                  # fix one outcome beforehand, as {measure: cid, group: content}
  interaction: null              # such as visit: does the difference change with it?
  words: auto                    # in every excerpt: up to 200, as many as nearly all documents have

define:
  corpora:
    interviews:
      path: interviews.xlsx      # one utterance a row, in the column `text`
      id_column: participant     # or [participant, visit], for a document of each visit
      where: {speaker: PAR}      # only these rows
      join: true                 # the rows of one id, in order, are one document
      metadata: participants.tsv # a row for each participant, with the columns named above

    # A folder of transcripts, in which all but the interviewer's words are measured, takes `unit: null`:
    # interviews: {path: transcripts/, unless: {speaker: [Interviewer]}, metadata: participants.xlsx}

    # A folder of files for each group takes `by: folder` and `unit: null`:
    # essays: {path: essays/}
