PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
READY := .venv/.ready
PINS := envs/requirements.txt
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile

# uv compiles nothing as it installs, so without Python's cache every import would be slow.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: study setup gpu test test-long test-slurm test-wheel lint docs schema reference screenshot

study: $(READY)  ## run the default study
	@$(BIN)/snakemake summary --cores $(CORES) --logger grammetry

setup: $(READY)  ## only build .venv

test: $(READY)
	$(BIN)/pytest $(PARALLEL) --no-loadscope-reorder

test-wheel: $(READY)  ## install the wheel, and the last commit by its git URL, and use both
	$(BIN)/pytest tests/package/check_install.py

test-slurm: $(READY)  ## a study on a real one-node Slurm; needs root and Debian's Slurm packages
	tests/scale/with-slurm $(BIN)/pytest -m long tests/scale/test_slurm.py

test-long: $(READY)  ## the tests that take minutes or need a browser
	$(BIN)/pytest $(PARALLEL) -m long --ignore tests/scale/test_slurm.py

gpu:  ## the GPU tests and benchmark, with whatever $(PYTHON) has: no .venv, no network
	PYTHONPATH=src $(PYTHON) benchmarks/gpu.py
	if $(PYTHON) -c 'import pytest'; then PYTHONPATH=src $(PYTHON) -m pytest tests/geometry/test_torch.py; fi

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakemake --lint

docs: $(READY)  ## build the manual as a site in build/site/; any warning or dead link fails
	$(BIN)/mkdocs build

schema: $(READY)  ## write the config's schema and the manual's reference pages from the code
	$(BIN)/python -m grammetry.config.schema
	$(BIN)/python docs/scripts/reference.py

STUDY ?= news
REFERENCE := results/reference$(if $(filter news,$(STUDY)),,/$(STUDY))

reference:  ## copy a finished study's tables, figures and provenance to results/reference/
	test -f results/$(STUDY)/tables/provenance.json
	rm -rf $(REFERENCE)/tables $(REFERENCE)/figures
	mkdir -p $(REFERENCE)
	cp -R results/$(STUDY)/tables results/$(STUDY)/figures $(REFERENCE)
	rm -f $(REFERENCE)/tables/documents.csv $(REFERENCE)/tables/excerpt_values.csv  # many MB

screenshot: $(READY)  ## picture a finished study's report for the manual
	$(BIN)/python tests/screenshot.py results/$(STUDY)/report.html docs/images/report.png

# uv installs several times faster than pip, but does not read pip's settings. So pip chooses the
# build of torch, and takes over where only a mirror can be reached.
$(READY): pyproject.toml $(PINS)
	@$(PYTHON) envs/check_python.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint $(PINS) torch uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirement $(PINS) \
	  || $(BIN)/pip install --quiet --requirement $(PINS)
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
