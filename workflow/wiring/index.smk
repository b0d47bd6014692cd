"""The settings of the rule in rules/index.smk."""


def taken(purpose, corpus):
    runs = [PLAN.run(purpose, corpus, model) for model in PLAN.models if purpose != "topics"]
    return {
        "sample": PLAN.sample(purpose, corpus).name,
        "geometry": {run.model: [Path(path).name for path in geometry_files(run)] for run in runs},
    }


def study_index():
    return {
        "left_out": sorted(name for name in TABLES if f"{OUT}/tables/{name}.csv" not in TARGETS),
        "selections": {
            purpose: {corpus: taken(purpose, corpus) for corpus in corpora}
            for purpose in ("curves", "classifiers", "topics")
            if (corpora := getattr(STUDY, purpose).corpora)
        },
    }
