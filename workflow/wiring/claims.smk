"""The files and settings of the rules in rules/claims.smk."""

def experiment(corpus, files):
    return {
        "source": {"corpus": corpus, "paper_corpus": is_paper_corpus(CORPORA[corpus])},
        "files": files,
    }


def case(variant, model, curves, role, topic):
    """The files behind one model's verdicts. Variants and null models go without controls."""
    run, entry = PLAN.run("curves", curves, model, variant), PLAN.models[model]
    full = variant == MAIN and entry.control is None
    files = {
        "model": model,
        "record": model_record(model),
        "paper_model": paper_model(STUDY.define.models[entry.like] if entry.control else entry),
        "curves": experiment(curves, [group_file(run, f"{name}.parquet") for name in ("cid", "cii")]),
    }
    if role:
        designs = DESIGNS if full else ["paper"]
        scores = rules.classify_words.output.scores
        files["role"] = experiment(
            role, expand(scores, variant=variant, corpus=role, model=model, design=designs)
        )
    if topic and variant == MAIN:
        kinds = ["default", *(["standardised"] if full and STUDY.controls else [])]
        predictions = rules.probe_topics.output.predictions
        files["topic"] = experiment(topic, expand(predictions, corpus=topic, model=model, kind=kinds))
    if full:
        files["controls"] = controls_folder(run) if STUDY.controls else None
        files["nulls"] = {
            null.control: case(variant, name, curves, role, topic)
            for name, null in PLAN.models.items()
            if null.control and null.like == model
        }
    return files


def cases(variant):
    """Every corpus of every analysis gets its turn, each beside the first corpus of the others."""
    lists = [STUDY.curves.corpora, STUDY.classifiers.corpora, STUDY.topics.corpora]
    firsts = [names[0] if names else None for names in lists]
    corpora = [(*firsts[:i], n, *firsts[i + 1 :]) for i, names in enumerate(lists) for n in names]
    return [case(variant, model, *three) for three in dict.fromkeys(corpora) for model in PLAN.trained]


def files_in(value):
    """Every result file that a nested setting names."""
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [path for item in inner for path in files_in(item)]
    return [value] if isinstance(value, str) and value.startswith(f"{OUT}/") else []


def scoring(variant):
    return {"cases": cases(variant), "classes": STUDY.classes, "seed": STUDY.seed}


def recorded_config():
    """The settings that decide results, with the entries in use alone."""
    config = STUDY.model_dump(exclude={"figures", "report", "local_folder", "define"})
    return config | {"define": {"models": PLAN.models, "corpora": CORPORA}}
