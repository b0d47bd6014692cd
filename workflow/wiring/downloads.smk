"""The files and settings of the rules in rules/downloads.smk."""

import zlib

CORPORA = {sample.corpus: STUDY.define.corpora[sample.corpus] for sample in PLAN.samples.values()}
LABELLERS = {
    name: CORPORA[name].labeller for name in STUDY.topics.corpora if CORPORA[name].model_labelled
}
LOCAL = {"local_folder": STUDY.local_folder}


def tagger_key(tagger):
    """A tagger's name, or for a folder a name that is safe in a path."""
    return tagger if tagger.isidentifier() else f"folder-{zlib.crc32(tagger.encode()):08x}"


TAGGERS = {tagger_key(c.tagger): c.tagger for c in CORPORA.values() if c.tagger != "gold"}


def model_record(model):
    return f"{OUT}/sources/models/{PLAN.weights(model)}.json"


def own_files(name):
    """The files of a model or tagger that is the user's folder, so that replacing one reruns it."""
    folder = Path(name).expanduser()
    return sorted(path for path in folder.glob("[!.]*") if path.is_file())
