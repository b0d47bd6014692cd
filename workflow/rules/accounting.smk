"""What the study took from its corpora, and what it left out."""

from grammetry.analyses.accounting import counted_parts
from grammetry.config.paper import is_paper_corpus

COUNTED = counted_parts(PLAN, rules.tag_words.output.accounting, rules.group_words.output.accounting)


localrules:
    account_for_losses,
    count_words,


use rule job as account_for_losses with:
    input:
        parts=[path for path, _ in COUNTED],
    output:
        table=table_file("accounting"),
    log:
        f"{OUT}/logs/account_for_losses.log",
    params:
        call("tables.stack", {"keys": [keys for _, keys in COUNTED]}),


use rule job as count_words with:
    input:
        INDEX,
        documents=[FILES.documents(PLAN.sample("curves", c).name) for c in STUDY.curves.corpora],
        words=[FILES.words(PLAN.sample("curves", c).name) for c in STUDY.curves.corpora],
    output:
        table=table_file("counts"),
    log:
        f"{OUT}/logs/count_words.log",
    params:
        call(
            "analyses.accounting.jobs.count",
            {
                "corpora": {c: is_paper_corpus(PLAN.corpora[c]) for c in STUDY.curves.corpora},
                "classes": STUDY.classes,
            },
        ),
