# `make help` lists the targets.
PYTHON ?= python3
VENV ?= .venv
BUILD ?= build
BIN := $(VENV)/bin

# Options of Toyland's stages. Changing one rebuilds what follows from it: make toyland TRAIN="--size 20"
DECOMPOSE ?=
SELECT ?= --by threshold --limit 28
TRAIN ?=
QUANTIZE ?=
GRAPH ?=
MATCH ?=
EXPECT ?= --feedback 0.1 --competition 0.3
PRIOR ?= 0.8

# Toyland's two methods do not wait for each other.
ifeq ($(MAKECMDGOALS),toyland)
MAKEFLAGS += --jobs=2
endif

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: help install test lint toyland stickville relational experiment benchmark clean FORCE

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-11s %s\n", $$1, $$2 }' Makefile

install: $(VENV)/.installed ## Install the five programs in .venv/bin

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.with-%: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@

test: $(VENV)/.with-test ## Run the tests
	$(BIN)/python -m pytest

lint: $(VENV)/.with-lint ## Check style, types and imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

toyland: $(BUILD)/toyland/report.html ## Reproduce section 5.2 and chapter 6 of the dissertation in build/toyland/report.html
stickville: $(BUILD)/stickville/report.html ## Reproduce section 5.1 in build/stickville/report.html
relational: $(BUILD)/relational/report.html ## Reproduce figures 4 to 7 of Glünder et al. in build/relational/report.html

METHOD ?= pose
export GALLERY PROBES
experiment: $(VENV)/.installed ## Evaluate your own folders: make experiment GALLERY=dir PROBES=dir [METHOD=classic]
	@test -n "$$GALLERY" -a -n "$$PROBES" || { echo 'Usage: make experiment GALLERY=dir PROBES=dir' >&2; exit 2; }
	$(BIN)/dylinkgm enroll -o $(BUILD)/experiment/gallery.h5 --force --method $(METHOD) -- "$$GALLERY"
	$(BIN)/dylinkgm evaluate --report $(BUILD)/experiment/report.html -- $(BUILD)/experiment/gallery.h5 "$$PROBES"

METHODS ?= pose,sift,classic
benchmark: $(VENV)/.with-$(if $(findstring dinov2,$(METHODS)),dinov2,benchmark) ## Measure against the peers: make benchmark [CARTONS=dir] [COVERS=dir] [THINGS=dir] [FACES=dir] [COIL20=dir] [ETH80=dir] [SHAPES=dir] [PARTS=...]
	$(BIN)/python -m benchmarks $(PARTS) --methods $(METHODS) --out $(BUILD)/benchmark \
		$(if $(CARTONS),--cartons '$(CARTONS)') $(if $(COVERS),--covers '$(COVERS)') $(if $(THINGS),--things '$(THINGS)') \
		$(if $(FACES),--faces '$(FACES)') $(if $(PHOTOS),--photos '$(PHOTOS)') \
		$(if $(COIL20),--coil20 '$(COIL20)') $(if $(ETH80),--eth80 '$(ETH80)') $(if $(SHAPES),--shapes '$(SHAPES)')

clean: ## Remove the reports and all that they were made from
	rm -rf $(addprefix $(BUILD)/,toyland stickville relational experiment benchmark)

code = $(wildcard $(foreach package,$1,$(package)/*.py $(package)/*/*.py))
PAGE := $(VENV)/.installed common/drawing/templates/page.html
# As in the programs: on the small matrices of a report, more threads only spin.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1
REPORTING := experiments/outcomes.py experiments/templates/outcomes.html

$(BUILD)/stickville/report.html: $(PAGE) $(REPORTING) experiments/templates/stickville.html \
		$(call code,experiments/stickville experiments/toys common gtvq avq dylinkgm)
	$(ONE_THREAD) $(BIN)/python -m experiments.stickville $@

$(BUILD)/relational/report.html: $(PAGE) experiments/templates/gluender.html \
		$(call code,experiments/gluender common relational)
	$(ONE_THREAD) $(BIN)/python -m experiments.gluender $@

include experiments/toyland.mk
