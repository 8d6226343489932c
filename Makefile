TEST_PACKAGES = chromium q2-diversity-lib q2-emperor q2-feature-table q2-metadata q2-taxa vsearch
PEER_PACKAGES = grinder kraken2 microbiomeutil-data q2-feature-classifier r-bioc-dada2 \
	rdp-classifier vsearch
IN_VENV = PATH="$(CURDIR)/.venv/bin:$$PATH"
# This lane also turns on numba's bounds checks, so it keeps its compiled code apart.
IN_CURRENT = PATH="$(CURDIR)/.venv-current/bin:$$PATH" NUMBA_BOUNDSCHECK=1 \
	NUMBA_CACHE_DIR="$(CURDIR)/.venv-current/numba"
# Their doctests need no QIIME 2, so they run, and compile the kernels, while it is installed.
METHODS = $(addprefix q2_quikr/,library variants naming composition sources contamination)
# The lanes run side by side, and a library's idle threads would only spin on another lane's core.
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python -m pytest -p no:cacheprovider

.PHONY: install demo test qiime debian-lanes lint test-debian test-manual test-arrays test-current
.PHONY: test-galaxy benchmark accuracy paper constants peers clean

install: .venv/.compiled

demo: .venv/.compiled
	$(IN_VENV) examples/demo.sh build/demo

# Each lane starts as soon as its own packages are in, so one compiles while another installs.
test:
	if command -v apt-get >/dev/null; then tools/apt-install python3-venv; fi
	$(MAKE) --jobs=2 --output-sync=target qiime test-arrays
	$(MAKE) --jobs=4 --output-sync=target test-current debian-lanes

qiime:
	tools/find-qiime vsearch

# Installing ends first, since QIIME 2 would load a half-installed plugin.
debian-lanes: .venv/.test-ready
	$(MAKE) lint test-debian test-manual

lint: .venv/.test-ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

test-debian: .venv/.test-ready .venv/.compiled
	$(IN_VENV) $(PYTEST) -m 'not current_lane' --ignore tests/manual

test-manual: .venv/.test-ready .venv/.compiled
	$(IN_VENV) $(PYTEST) tests/manual

test-arrays: .venv-current/.packages
	$(IN_CURRENT) $(PYTEST) $(METHODS)

test-current: .venv-current/.ready
	$(IN_CURRENT) $(PYTEST) -m 'not debian_lane' $(addprefix --ignore ,$(METHODS))

# For an active environment that has q2galaxy, planemo and pytest: see docs/galaxy.md.
test-galaxy:
	$(PYTEST) tests/test_galaxy.py

benchmark: peers
	tools/install-sourcetracker2
	.venv/bin/python -m pip install --quiet py-spy
	$(IN_VENV) python -m benchmarks.speed

accuracy: peers
	$(IN_VENV) python -m benchmarks.accuracy.composition
	$(IN_VENV) python -m benchmarks.accuracy.panels
	$(IN_VENV) python -m benchmarks.accuracy.names
	$(IN_VENV) python -m benchmarks.accuracy.species
	$(IN_VENV) python -m benchmarks.accuracy.layouts
	$(IN_VENV) python -m benchmarks.accuracy.made_libraries
	$(IN_VENV) python -m benchmarks.accuracy.variants
	$(IN_VENV) python -m benchmarks.accuracy.mocks
	$(IN_VENV) python -m benchmarks.accuracy.deep_variants
	$(IN_VENV) python -m benchmarks.accuracy.sources
	$(IN_VENV) python -m benchmarks.accuracy.blanks

paper: peers
	$(IN_VENV) python -m benchmarks.accuracy.paper
	$(IN_VENV) python -m benchmarks.accuracy.grinder

constants: peers
	$(IN_VENV) python -m benchmarks.accuracy.constants

peers: .venv/.compiled
	tools/apt-install $(PEER_PACKAGES)

clean:
	rm -rf build .venv .venv-current

.venv/.ready: setup.py tools/make-venv tools/requirements-demo.txt
	tools/make-venv
	touch $@

.venv/.compiled: .venv/.ready
	@echo "Compiling the kernels, once. This takes a minute or two."
	.venv/bin/python tools/compile-kernels.py > /dev/null
	.venv/bin/qiime dev refresh-cache
	touch $@

.venv/.test-ready: .venv/.ready tools/requirements-test.txt
	if command -v apt-get >/dev/null; then tools/apt-install $(TEST_PACKAGES); fi
	.venv/bin/python -m pip install --quiet --no-compile -r tools/requirements-test.txt
	.venv/bin/python -m ipykernel install --sys-prefix
	touch $@

.venv-current/.packages: setup.py tools/make-current-venv tools/requirements-current.txt
	tools/make-current-venv
	touch $@

.venv-current/.ready: .venv-current/.packages tools/link-current-venv tools/qiime2_alias.py
	tools/link-current-venv
	touch $@
