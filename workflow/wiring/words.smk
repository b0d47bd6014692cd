"""The files and settings of the rules in rules/words.smk."""

from grammetry.config.corpus_files import corpus_files


def corpus_path(name):
    own = CORPORA[name].path
    return Path(own).expanduser() if own else f"{OUT}/sources/corpora/{name}"


def own_corpus_files(name):
    try:
        return corpus_files(corpus_path(name))
    except grammetry.InputError as error:
        raise WorkflowError(f"define.corpora.{name}.path: {error}") from None


OWN_FILES = {name: own_corpus_files(name) for name, entry in CORPORA.items() if entry.path}


def sample_inputs(wildcards):
    name = PLAN.samples[wildcards.sample].corpus
    entry = CORPORA[name]
    inputs = {} if entry.path else {"also_corpus": corpus_path(name)}
    if entry.tagger != "gold":
        inputs["tagger"] = rules.download_tagger.output.record.format(tagger=tagger_key(entry.tagger))
    if entry.labels_file and PLAN.samples[wildcards.sample].purpose == "topics":
        inputs["also_labels"] = Path(entry.labels_file).expanduser()
    return inputs


def sample_settings(wildcards):
    sample = PLAN.samples[wildcards.sample]
    reading = CORPORA[sample.corpus].reading
    return {
        "path": corpus_path(sample.corpus),
        "reading": reading if sample.purpose == "topics" else reading.without_labels,
        "selection": sample.selection,
        "length": sample.length,
        "labelled": sample.purpose == "topics" and sample.corpus not in LABELLERS,
    }


def documents_file(sample):
    return f"{OUT}/words/{sample}/documents.parquet"


def words_file(sample):
    return f"{OUT}/words/{sample}/words.parquet"
