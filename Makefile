BIN := .venv/bin
export UV := .uv/bin/uv
UV_VERSION := 0.14.1
# The newest Python that the package supports, which may be newer than .python-version.
LATEST_PYTHON := 3.15
ifdef MOUVANCE_DATA
override MOUVANCE_DATA := $(shell cd "$(MOUVANCE_DATA)" 2>/dev/null && pwd || echo "$(MOUVANCE_DATA)")
export MOUVANCE_DATA
endif

.PHONY: run test lint check-wheel peers constraints

run: .venv/installed
	$(BIN)/python train.py model=brnn chunk=3
	$(BIN)/python evaluate.py task=lemmas

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel: | $(UV)
	scripts/check-wheel $(or $(PYTHON),$(LATEST_PYTHON))

# python3 runs outside the checkout, where pyenv would fail if it lacks the .python-version.
$(UV):
	cd / && python3 -m venv --clear "$(CURDIR)/.uv"
	.uv/bin/pip install --only-binary :all: uv==$(UV_VERSION)

# uv finds the interpreter that .python-version names, or else downloads it.
.venv/pyvenv.cfg: .python-version | $(UV)
ifdef PYTHON
	$(UV) venv --clear --seed --python "$(PYTHON)" .venv
else
	@$(UV) venv --clear --seed .venv || { \
	  echo "Using Python $(LATEST_PYTHON) instead, on which the paper alignment is unavailable."; \
	  $(UV) venv --clear --seed --python $(LATEST_PYTHON) .venv; }
endif

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt | $(UV)
	scripts/install-packages .venv --constraints constraints.txt --editable '.[dev]'
	touch $@

# OpenNMT-py has its own environment, because pyonmttok has no wheel after Python 3.12.
# It is installed without its dependencies, because it pins an obsolete torch.
peers: | $(UV)
	$(UV) venv --clear .peers
	scripts/install-packages .peers --no-binary collatex -r benchmarks/requirements.txt
	$(UV) venv --no-project --python '>=3.11,<3.13' .peers/opennmt
	scripts/install-packages .peers/opennmt -r benchmarks/requirements-opennmt.txt
	$(UV) pip install --python .peers/opennmt --compile-bytecode --no-deps OpenNMT-py==3.5.1

# Pin the latest releases. PyTorch's CUDA libraries are excluded, because they depend on its build.
constraints: | $(UV)
	$(UV) pip compile pyproject.toml --extra dev --universal --only-binary :all: --quiet \
	  --no-header --no-annotate --output-file .uv/constraints.txt --upgrade
	grep -Ev '^(cuda-|nvidia-|triton==)' .uv/constraints.txt > constraints.txt
