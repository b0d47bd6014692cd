"""The parts that a study lacks, each in a sentence."""

from grammetry.config.paper import MODELS
from grammetry.report.phrases import listed
from grammetry.report.results import Results


def absent_parts(results: Results) -> dict[str, str]:
    study, claims = results.study, results.tables["claims"]
    others = set(claims["model"]) - set(results.trained)
    lacking = [model.name for key, model in MODELS.items() if key in others]
    sentences = {
        "encoder": "encoder" not in results.families
        and "The study has no encoder, so the claims about encoders and the topic probe "
        "(Figures 2 and 3) are absent.",
        "decoder": "decoder" not in results.families
        and "The study has no decoder, so the claims about decoders are absent.",
        "models": bool(lacking)
        and f"The study lacks {listed(lacking)}, and a claim about one model's layers is not run "
        "on another.",
        "classifiers": not study.classifiers.corpora
        and "The study has no corpus for the classifiers, so Tables 1 and 3 to 6 are absent.",
        "topics": not study.topics.corpora
        and "The study has no topic corpus, so Figures 2 and 3 and Table 2 are absent.",
        "trees": bool(results.treeless)
        and f"There are no syntactic trees in {listed(results.treeless)}, so no head is marked "
        "or compared with the nearest neighbour there.",
        "controls": not study.controls
        and "The controls were switched off, so a claim that holds may still be an effect of how "
        "often words repeat.",
        "nulls": len(results.trained) == len(results.titles)
        and "The study has no null model (random weights, or shuffled words), so those controls "
        "were not run.",
        "variants": not study.variants
        and "The study has no variants, so it does not show which verdicts depend on a choice "
        "that the paper leaves open.",
    }
    return {part: sentence for part, sentence in sentences.items() if sentence}
