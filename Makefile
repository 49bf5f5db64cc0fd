# make [PROFILE=quick|laptop|full] [NB="hm2 hm4"] [SAVE=1] [FORCE=1]
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: run test html lab bench

run: $(READY)
	$(BIN)/coursework run $(NB) $(if $(PROFILE),--profile $(PROFILE)) $(if $(filter 1,$(SAVE)),--save) $(if $(filter 1,$(FORCE)),--force)

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	COURSEWORK_PROFILE=quick $(BIN)/pytest --nbmake --nbmake-timeout=900 tests $(wildcard */*.ipynb)

html: $(READY)
	$(BIN)/coursework html $(NB)

lab: $(READY)
	$(BIN)/coursework lab

bench: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt accelerate
	export OMP_NUM_THREADS=2 TF_NUM_INTRAOP_THREADS=2 LOKY_MAX_CPU_COUNT=2; \
	for script in benchmarks/$(or $(NB),[a-z])*.py; do $(BIN)/python $$script || exit; done

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -c "import sys; sys.exit('Python 3.11 or newer is needed: make PYTHON=...' if sys.version_info < (3, 11) else 0)"
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[keras,torch,cluster,music,teach,lab,dev]"
	touch $@
