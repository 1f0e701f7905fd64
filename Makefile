PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
CYTHON_FILES := $(shell find perfect_denoise -name '*.pyx' -o -name '*.pxd')
COMPILED_FROM := $(CYTHON_FILES) $(shell find perfect_denoise -name '*.[ch]') setup.py pyproject.toml

.PHONY: install demo test slow-test lint lowest-check tools-check release-check training-check pages weights bench figures samples clean

install: $(VENV)/built

$(VENV)/built: $(COMPILED_FROM)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

# Installs what an extra of pyproject.toml needs, without compiling the package again.
$(VENV)/with-%: pyproject.toml | $(VENV)/built
	$(BIN)/python -c "import tomllib; project = tomllib.load(open('$<', 'rb'))['project']; \
	    print(*project['optional-dependencies']['$*'], sep='\n')" > $@.txt
	$(BIN)/pip install --quiet --requirement $@.txt
	touch $@

demo: install
	$(BIN)/perfect-denoise denoise sample_images/noisy/ --force -o demo/cleaned/ \
	    --probability demo/probability/ --changes demo/changes/
	@echo "Compare sample_images/noisy/ with demo/cleaned/, demo/probability/ and demo/changes/."

test: install $(VENV)/with-test $(VENV)/with-cluster
	$(BIN)/pytest -q -n auto --maxprocesses 8 -m "not slow"

slow-test: install $(VENV)/with-test $(VENV)/with-cluster
	$(BIN)/pytest -q -n auto --maxprocesses 8 -m slow

lint: install $(VENV)/with-lint $(VENV)/with-cluster $(VENV)/with-heic $(VENV)/with-ocrmypdf
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(CYTHON_FILES)
	$(BIN)/mypy

# Reads and writes every form of file with the lowest version of each dependency.
lowest-check: install
	$(PYTHON) -m venv build/lowest
	$(BIN)/python -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
	    print(*project['dependencies'], sep='\n')" | sed 's/>=/==/' > build/lowest.txt
	build/lowest/bin/pip install --quiet --requirement build/lowest.txt pytest pytest-timeout nibabel scipy
	PYTHONPATH=$(CURDIR) build/lowest/bin/pytest -q tests/formats tests/test_digests.py

# Needs the Debian packages in tests/tools/packages.txt.
tools-check: install $(VENV)/with-test $(VENV)/with-tools-test
	$(BIN)/pytest -q tests/tools

release-check:
	PYTHON=$(PYTHON) bash .ci/release-check

# These two need the Debian packages in training/packages.txt. docs/training.md has the details.
training-check: install $(VENV)/with-test $(VENV)/with-lint $(VENV)/with-train
	$(BIN)/mypy training
	$(BIN)/python -m pytest -q -n auto --maxprocesses 8 tests/training

# CLONES is a folder with a clone of each source in training/real/*.toml.
pages: install $(VENV)/with-train
	$(BIN)/python -m training label $(or $(CLONES),$(error give CLONES=folder)) build/pages

STEPS_specks := 37500
STEPS_flips := 15000
STEPS_grey := 30000
STEPS_labels := 11000
STEPS_noise := 6000
STEPS_sheet := 19000
STEPS_gutter := 25000
STEPS_upright := 13000
weights: $(addprefix weights-,$(or $(ONLY),specks flips grey labels noise sheet gutter upright))

# Goes on from build/NAME.npz, if that is there.
weights-%: install $(VENV)/with-train
	$(BIN)/python -m training train $* build/$*.npz --steps $(STEPS_$*) \
	    $(or $(filter %.zip,$^),--pages build/pages)
	cp build/$*.npz perfect_denoise/networks/$*.npz

weights-specks weights-flips: build/stock.zip

build/stock.zip: | $(VENV)/with-train
	$(BIN)/python -m training stock $@.part --pages build/pages \
	    --clones $(or $(CLONES),$(error give CLONES=folder)) --illustrations 4000 \
	    --drawn-pages 30000 --real-pages 6000 --drawn-dirt 30000 --real-dirt 3000
	mv $@.part $@

# `make bench ONLY=speed` runs one of quality, scans, masks, review, speed, scale, coupling,
# graphs and paths.
bench: install $(VENV)/with-bench
	PYTHONPATH=$(CURDIR):$(CURDIR)/sample_images $(BIN)/python benchmarks/run.py $(ONLY)

figures: install $(VENV)/with-bench
	PYTHONPATH=sample_images:tests $(BIN)/python docs/figures/draw.py

samples: install
	$(BIN)/python sample_images/draw.py

clean:
	rm -rf $(VENV) build demo dist *.egg-info
	find perfect_denoise -name '*.so' -delete
