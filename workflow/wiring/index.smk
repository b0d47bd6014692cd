"""The settings of the rule in rules/index.smk."""


def taken(purpose, corpus):
    runs = [PLAN.run(purpose, corpus, model) for model in PLAN.models if purpose != "topics"]
    return {
        "sample": PLAN.sample(purpose, corpus).name,
        "geometry": {run.model: [Path(path).name for path in geometry_files(run)] for run in runs},
    }


def study_index():
    folder = f"{OUT}/tables/"
    tables = {path for path in TARGETS if path.startswith(folder) and path.endswith(".csv")}
    return {
        "tables": sorted(path.removeprefix(folder).removesuffix(".csv") for path in tables),
        "selections": {
            purpose: {corpus: taken(purpose, corpus) for corpus in corpora}
            for purpose in ("curves", "classifiers", "topics")
            if (corpora := getattr(STUDY, purpose).corpora)
        },
    }
