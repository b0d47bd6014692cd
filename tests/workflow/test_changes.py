"""After any change, a study has the tables of a run from scratch, and repeats no forward pass."""

import io
import os
import random
import shutil
import subprocess
import tarfile
import warnings

import pandas as pd
import prose
import prose_tagger
import pyarrow.parquet as pq
import pytest
from changes import LONG_AGO, OwnStudy

import grammetry
from grammetry.cli.main import main
from grammetry.store.packs import Pack
from studies import ROOT

pytestmark = pytest.mark.long

FORMAT_2 = "6ecab9b32452e1e906368666c5481012d03d4fd1"


@pytest.fixture(scope="module")
def first(tmp_path_factory, tiny_model):
    """Six texts, of which the first four are measured in two blocks."""
    study = OwnStudy.create(tmp_path_factory.mktemp("first") / "study", tiny_model(), documents=6)
    assert study.passes() == {"model": 4}
    return study


@pytest.fixture
def study(first, tmp_path):
    return first.copy(tmp_path / "study")


def older_text(study):
    study.write_text("m01", seed=100)


def older_groupings(study):
    (study.folder / "groups.csv").write_text("form,group\nthe,article\n.,stop\n")
    os.utime(study.folder / "groups.csv", LONG_AGO)


def retrained_tagger(study):
    swapped = prose.WORDS | {"NOUN": prose.WORDS["VERB"], "VERB": prose.WORDS["NOUN"]}
    for path in prose_tagger.save_tagger(study.folder / "tagger", swapped).rglob("*"):
        os.utime(path, LONG_AGO)


def more_documents(study):
    study.config["curves"]["max_documents"] = 6


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        (older_text, 1),
        (OwnStudy.retrain, 4),
        (older_groupings, 0),
        (retrained_tagger, 0),
        (more_documents, 2),
    ],
)
def test_a_change_is_seen_and_costs_only_its_own_passes(first, study, change, passes):
    change(study)
    assert study.passes().total() == passes
    assert first.tables() != study.tables() == study.from_scratch()


def test_what_decides_nothing_costs_no_pass(first, study, tmp_path):
    """The first run is the run from scratch."""
    (study.folder / "model" / "README.md").write_text("Trained on made-up prose.")
    os.utime(study.folder / "texts" / "m00.txt")
    assert not study.pending("average_curves")
    library = shutil.copytree(ROOT / "src/grammetry", tmp_path / "library/grammetry")
    for path in library.glob("corpus/*.py"):
        path.write_text(path.read_text() + "# A comment.\n")
    assert not study.passes(library=library.parent)
    study.config["curves"]["max_words"] = 401
    study.config |= {"jobs": {"documents": 3, "layers": 4}, "extraction": {"windows": True}}
    assert not study.passes()
    assert study.tables() == first.tables()


def test_new_weights_in_the_local_folder_while_a_block_is_still_to_do(study):
    (study.folder / "local").mkdir()
    (study.folder / "model").rename(study.folder / "local/model")
    study.config["local_folder"] = "local"
    study.config["define"]["models"]["tiny"]["id"] = "someone/model"
    more_documents(study)
    assert not study.passes("results/own/geometry/main/own.curves/tiny/0-1.all.parquet")
    study.retrain("local/model")
    assert study.passes().total() == 6
    assert study.tables() == study.from_scratch()


def test_new_weights_whose_states_are_deleted_unmeasured(study):
    study.retrain()
    assert study.passes("average_curves", "--until", "extract_activations").total() == 4
    with pytest.raises(grammetry.InputError, match=r"0-1\.all\.parquet is not there"):
        grammetry.open_study(study.results).document(0)
    shutil.rmtree(study.results / "activations")
    assert study.passes().total() == 4  # nothing is left of the others
    assert study.tables() == study.from_scratch()


def test_a_copy_without_snakemake_s_records_and_with_another_metric(first, tmp_path):
    study = first.copy(tmp_path / "study", without=[".snakemake"])
    study.config["method"] = {"metric": "cosine"}
    assert not study.passes()
    assert first.tables() != study.tables() == study.from_scratch()
    assert not study.pending("average_curves")


def test_results_restored_from_a_backup(first, study):
    study.config["classes"] = {"other": []}
    study.passes()
    expected = study.tables()
    shutil.rmtree(study.results)
    shutil.copytree(first.results, study.results)
    assert not study.passes("geometry")
    assert not study.passes()
    assert first.tables() != study.tables() == expected


def test_a_moved_study_reads_its_own_model(study, tmp_path):
    """It is a copy of the first study, and where it stood there is then another model."""
    moved = OwnStudy(study.folder.rename(tmp_path / "moved"), study.config)
    shutil.copytree(moved.folder / "model", study.folder / "model")
    study.retrain()
    assert not moved.pending("average_curves")
    older_text(moved)
    assert moved.passes().total() == 1
    assert moved.tables() == moved.from_scratch()


def test_streaming_an_edited_corpus_never_serves_the_old_states(study):
    older_text(study)
    study.config |= {"activations": {"mode": "stream"}, "method": {"alpha": 0.05}}
    assert study.passes().total() == 1
    assert study.tables() == study.from_scratch()
    stored = grammetry.open_study(study.results)
    assert stored.document(0).states.shape[1] == len(stored.document(0).words)
    with pytest.raises(grammetry.InputError, match="does not hold the states"):
        _ = stored.document(1).states


def test_tables_that_a_run_did_not_reach_are_gone_or_flagged(study):
    study.passes("correlate_curves")
    stored = grammetry.open_study(study.results)
    study.config["method"] = {"metric": "cosine"}
    assert not study.passes("average_curves")
    assert stored.tables == ["cid", "cii"]
    with warnings.catch_warnings(action="error"):
        stored.table("cid"), stored.document(0)

    study.config["curves"] |= {"min_words": 900, "max_words": 1000}
    study.passes(fails=True)
    assert study.output.splitlines()[-1].startswith("Error: texts has no document of 900 to 1000")
    with pytest.warns(UserWarning, match=r"cid\.csv is out of date"):
        stored.table("cid")

    study.config["curves"] |= {"min_words": 50, "max_words": 400}
    assert not study.passes("all")
    with warnings.catch_warnings(action="error"):
        assert len([stored.table(name) for name in stored.tables]) > 5
    assert study.tables() == study.from_scratch("all")

    whole, path = study.tables(), study.results / "tables/cid.csv"
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(grammetry.InputError, match=r"cid\.csv has changed"):
        stored.table("cid")
    assert "average_curves" in study.pending("figure4")
    assert (study.results / ".fresh/cleared").exists()  # a dry run must not upset a real one
    assert not study.passes("clear_results")
    assert not study.passes("figure4")
    with warnings.catch_warnings(action="error"):
        stored.table("cid")
    assert study.tables()["cid.csv"] == whole["cid.csv"]
    assert not (study.results / "tables/provenance.json").exists()
    assert not study.pending("figure4")


def test_a_measure_is_redone_when_a_file_that_it_imports_changes(study):
    (study.folder / "lib").mkdir()
    (study.folder / "lib/mine.py").write_text(
        "def gap(layer):\n    from helpers.reach import K\n    return layer.distances[:, K]\n"
    )
    (study.folder / "helpers").mkdir()
    study.config["measures"], found = ["lib/mine.py:gap"], []
    for k in (1, 9):
        (path := study.folder / "helpers/reach.py").write_text(f"K = {k}\n")
        os.utime(path, LONG_AGO)
        study.write_text("m01", seed=100 + k)
        assert study.passes("list_measures").total() == 1
        found.append(study.tables())
    assert found[0] != found[1] == study.from_scratch("list_measures")


def test_a_finished_run_leaves_only_what_is_asked_for_and_the_user_s_own_files(study):
    add_model(study)
    study.config["figures"] = {"dpi": 30}
    study.config["variants"] = {"cosine": {"metric": "cosine"}}
    study.passes("all")
    own = ["tables/notes.csv", "tables/series.csv", "figures/groups_mine.png", "variants/why.txt"]
    for name in own:
        (study.results / name).write_text("mine")
    study.config["models"], study.config["variants"] = ["tiny"], {}
    study.config["curves"]["groupings"] = []
    assert not study.passes("all")

    def files(of):
        every = (path.relative_to(of.results) for path in of.results.rglob("*") if path.is_file())
        return {str(path) for path in every if ".kept" not in path.parts}

    fresh = study.copy(study.folder.with_name("fresh"), without=["results", ".snakemake"])
    fresh.passes("all")
    assert files(study) == files(fresh) | set(own)
    assert {(study.results / name).read_text() for name in own} == {"mine"}


def traces(folder, *secrets):
    """The files that hold any of these strings, also within Parquet's compression."""

    def content(path):
        unpacked = path.suffix == ".parquet" and pq.read_table(path).to_pydict()
        return path.read_bytes() + str(unpacked).encode()

    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if any(s.encode() in content(path) for s in secrets)]


def test_no_trace_is_left_of_a_withdrawn_person(study, capsys):
    for number in range(6, 30):
        study.write_text(f"m{number:02}", number)
    (study.folder / "texts/a-withdrawn.txt").write_text(f"Zebedee saw it. {prose.text(99)}")
    ids = sorted(path.name for path in study.folder.glob("texts/*"))
    groups = [f"{name},{'ab'[n % 2]}\n" for n, name in enumerate(ids)]
    (study.folder / "people.csv").write_text("".join(["id,group\n", *groups]))
    study.config["define"]["corpora"]["own"]["metadata"] = "people.csv"
    study.config["compare"] = {"corpora": ["own"], "by": "group", "max_excerpts": 31}
    study.config |= {"figures": {"dpi": 30}, "jobs": {"documents": 8}}
    study.passes("all")
    assert {
        p.relative_to(study.results).parts[0]
        for p in traces(study.results, "a-withdrawn", "Zebedee")
    } >= {"words", "tables"}

    del study.config["compare"]
    (study.folder / "texts/a-withdrawn.txt").unlink()
    (study.folder / "people.csv").write_text("".join(["id,group\n", *groups[1:]]))
    assert study.passes("all").total() == 0
    assert main(["clean", str(study.results), "--delete"]) == 0
    assert not traces(study.results, "a-withdrawn", "Zebedee")
    assert not traces(study.folder / ".snakemake", "a-withdrawn", "Zebedee")
    states = list(study.results.glob("activations/.kept/*"))
    measured = {k for p in study.results.glob("geometry/.kept/*/*") for k in Pack(p).notes}
    assert len(states) == len(measured) == 4


def test_only_clean_deletes_states_that_were_kept(study):
    kept = set(study.results.glob("activations/.kept/*"))
    study.config |= {"activations": {"mode": "delete"}, "method": {"alpha": 0.05}}
    more_documents(study)
    assert study.passes().total() == 2
    assert set(study.results.glob("activations/.kept/*")) == kept and len(kept) == 4
    assert main(["clean", str(study.results), "--delete"]) == 0
    assert not list(study.results.glob("activations/.kept/*"))


def test_a_file_that_is_edited_during_the_run_is_noticed(study):
    edit = 'rule edit:\n    input: rules.average_curves.output\n    output: touch("edited")\n'
    edit += '    priority: 99\n    shell: "echo More words. >> texts/m00.txt"\n'
    with (study.folder / "Snakefile").open("a") as file:
        file.write(edit)
    study.passes("edited", "correlate_curves", fails=True)
    assert "changed while the study ran" in study.output.splitlines()[-1]
    study.write_text("m00", seed=0)
    assert "tag_words" in study.pending("average_curves")


@pytest.mark.parametrize("mode", ["keep", "delete"])
def test_a_study_of_format_2_runs_on_without_a_forward_pass(tmp_path, tiny_model, mode):
    """The release that wrote format 2 makes the study, from its own commit."""
    archive = subprocess.run(
        ["git", "archive", FORMAT_2, "src", "workflow", "envs"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        pytest.skip("this copy has no git history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(old := tmp_path / "old", filter="data")
    study = OwnStudy.create(tmp_path / "study", tiny_model())
    study.config |= {"method": {"metric": "euclidean"}, "activations": {"mode": mode}}
    ours = (study.folder / "Snakefile").read_text()
    (study.folder / "Snakefile").write_text(f"include: {str(old / 'workflow/Snakefile')!r}")
    assert study.passes("average_curves", "correlate_curves", library=old / "src").total() == 4
    before = study.table("cii")
    (study.folder / "Snakefile").write_text(ours)
    assert not study.passes()
    pd.testing.assert_frame_equal(study.table("cii"), before)
    assert grammetry.open_study(study.results).tables == ["cid", "cii"]
    assert not (study.results / ".receipts").exists()


def test_an_estimate_and_a_refused_run_delete_nothing(study):
    before = {path: path.stat().st_mtime_ns for path in study.results.rglob("*")}
    more_documents(study)
    study.config["activations"] = {"mode": "delete", "max_gb": 1e-6}
    assert "model jobs" in study.run("estimate")
    assert {path: path.stat().st_mtime_ns for path in study.results.rglob("*")} == before
    assert "over activations.max_gb" in study.run("geometry", fails=True).splitlines()[-1]
    assert all(path.exists() for path in before if "activations" in path.parts)


def add_model(study):
    shutil.copytree(study.folder / "model", study.folder / "other")
    study.retrain("other")
    study.config["models"].append("second")
    study.config["define"]["models"]["second"] = {"id": "./other", "layers": 6, "width": 32}


def test_reordered_models(study):
    add_model(study)
    selection = {k: v for k, v in study.config["curves"].items() if k != "groupings"}
    study.config["classifiers"] = selection | {"words": 200, "repetitions": 2}
    targets = ("average_curves", "classification")
    assert study.passes(*targets) == {"other": 4}
    study.config["models"].reverse()
    assert not study.passes(*targets)
    assert study.tables() == study.from_scratch(*targets)


@pytest.mark.parametrize("mode", ["keep", "delete", "stream"])
def test_a_document_added_at_the_front_costs_one_pass_for_each_model(study, mode):
    add_model(study)
    study.config["activations"] = {"mode": mode, "max_blocks": 1}
    study.config["curves"]["max_documents"] = 8
    assert study.passes() == {"model": 2, "other": 6}
    study.write_text("a", seed=100)
    assert study.passes() == {"model": 1, "other": 1}
    assert study.tables() == study.from_scratch()


def test_the_topic_probe_s_means_and_labels_are_made_once(study):
    shutil.copytree(study.folder / "model", study.folder / "labeller")
    define, labeller = (
        study.config["define"],
        {"model": "sorter", "topics": {"a": "dog", "b": "we"}},
    )
    define["models"]["sorter"] = {"id": "./labeller"}
    define["corpora"]["own"]["labeller"] = labeller
    study.config["topics"] = {"corpora": ["own"], "max_documents": 8}
    made = [f"results/own/means/main/own.topics/tiny/{n}-{n + 1}" for n in (0, 2, 4, 6)]
    made.append("results/own/topics/own/labels.csv")
    assert study.passes(*made) == {"model": 2, "labeller": 6 + 2}  # four have their states kept
    study.write_text("a", seed=100)
    assert study.passes(*made) == {"model": 1, "labeller": 1}

    fresh = study.copy(study.folder.with_name("fresh"), without=["results", ".snakemake"])
    fresh.passes(*made)
    for name in [*(f"{block}/means.zarr/c/0/0/0/0" for block in made[:-1]), made[-1]]:
        assert (study.folder / name).read_bytes() == (fresh.folder / name).read_bytes()


def test_a_null_model_s_means_are_made_once(study):
    study.config["models"].append("null")
    study.config["define"]["models"]["null"] = {"like": "tiny", "control": "shuffled_words"}
    study.config["topics"] = {"corpora": ["own"], "max_documents": 2}
    labeller = {"model": "tiny", "topics": {"a": "dog", "b": "we"}}
    study.config["define"]["corpora"]["own"]["labeller"] = labeller
    means = "results/own/means/main/own.topics/null/0-1"
    study.run(means)
    assert study.pending(means) == {}


@pytest.mark.parametrize(("mode", "lost"), [("keep", 0), ("delete", 0), ("stream", 7)])
def test_a_kill_in_the_middle_of_a_block(tmp_path, tiny_model, mode, lost):
    """The kill comes at the worst moment, as the 32nd of 40 documents begins."""
    study = OwnStudy.create(tmp_path / "study", tiny_model(), documents=40)
    study.config |= {"jobs": {"documents": 40}, "activations": {"mode": mode}}
    study.config["curves"]["max_documents"] = 40
    assert study.passes(kill_at=32).total() == 32
    assert study.passes().total() == 40 - 31 + lost
    assert study.table("cid").n_documents.max() == 40
    assert not list(study.results.rglob(".partial.*"))
    if mode == "keep":
        costly = [
            p
            for stage in ("activations", "geometry", "words")
            for p in study.results.glob(f"{stage}/**/*")
        ]
        assert len({path.stat().st_ino for path in costly}) <= 6 * 40


def test_clean_deletes_only_what_is_no_longer_used(first, study, capsys):
    older_text(study)
    study.config["jobs"] = {"documents": 3}
    study.passes("check_study")
    assert main(["clean", str(study.results), "--delete"]) == 1
    assert "Run the whole study first" in capsys.readouterr().err

    study.passes()
    files = set(study.results.rglob("*"))
    assert main(["clean", str(study.results)]) == 0
    listed = capsys.readouterr().out
    assert all(f"{stage}/.kept" in listed for stage in ("words", "activations", "geometry"))
    assert set(study.results.rglob("*")) == files
    assert (
        main(["clean", str(study.results), "--delete"]) == main(["clean", str(study.results)]) == 0
    )
    assert "uses all the work" in capsys.readouterr().out

    study.write_text("m01", seed=1)
    study.config["activations"] = {"mode": "stream"}
    assert study.passes().total() == 1  # the text that had gone, and no other
    assert study.tables() == first.tables()


def edit(study, rng):
    """One change at random. It returns the study, which may have moved."""
    config, texts = study.config, sorted(study.folder.glob("texts/*"))
    match rng.choice(["text", "text", "weights", "method", "jobs", "mode", "move", "records"]):
        case "text":
            rng.choice(texts).unlink()
            study.write_text(f"{rng.choice('amz')}{rng.randrange(10**6)}", rng.randrange(10**6))
        case "weights":
            study.retrain()
        case "method":
            config["method"] = rng.choice(
                [{"metric": "cosine"}, {"pooling": "last"}, {"punctuation": False}]
            )
        case "jobs":
            config["jobs"] = {"documents": rng.randint(1, 4), "layers": rng.choice([None, 4])}
            config["curves"]["max_documents"] = rng.randint(3, 6)
        case "mode":
            config["activations"] = {
                "mode": rng.choice(["keep", "delete", "stream"]),
                "max_blocks": 1,
            }
        case "move":
            return OwnStudy(study.folder.rename(f"{study.folder}-moved"), config)
        case "records":
            shutil.rmtree(study.folder / ".snakemake", ignore_errors=True)
    return study


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRAMMETRY_TEST_SEEDS", 3))))
def test_any_sequence_of_edits_ends_in_the_tables_of_a_fresh_run(study, seed):
    rng = random.Random(seed)
    for _ in range(4):
        study = edit(edit(edit(study, rng), rng), rng)
        match rng.choice(["kill", "kill", "part", "whole"]):
            case "kill":
                study.passes(kill_at=rng.randint(1, 3))
            case "part":
                study.passes(rng.choice(["check_study", "index_study", "geometry"]))
            case "whole":
                study.passes()
    study.passes()
    assert study.tables() == study.from_scratch()
    assert not study.pending("average_curves")
