TEST_PACKAGES = chromium q2-diversity-lib q2-emperor q2-feature-table q2-metadata q2-taxa vsearch
PEER_PACKAGES = grinder kraken2 q2-feature-classifier rdp-classifier vsearch
IN_VENV = PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: install demo test lint test-debian test-manual test-current benchmark accuracy peers clean

install: .venv/.compiled

demo: .venv/.compiled
	$(IN_VENV) examples/demo.sh build/demo

# The three runs take about as long as each other, so even on two cores they go side by side.
# Installing ends first, since QIIME 2 would load a half-installed plugin.
test: .venv/.ready
	$(MAKE) --jobs=2 --output-sync=target .venv/.test-ready .venv-current/.ready
	$(MAKE) --jobs=3 --output-sync=target test-current lint test-debian test-manual

lint: .venv/.test-ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

test-debian: .venv/.test-ready .venv/.compiled
	$(IN_VENV) python -m pytest -m 'not current_lane' --ignore tests/manual

test-manual: .venv/.test-ready .venv/.compiled
	$(IN_VENV) python -m pytest tests/manual -p no:cacheprovider

# This lane also turns on numba's bounds checks, so it keeps its compiled code apart.
test-current: .venv/.test-ready .venv-current/.ready
	PATH="$(CURDIR)/.venv-current/bin:$$PATH" NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR="$(CURDIR)/.venv-current/numba" \
		.venv-current/bin/python -m pytest -m 'not debian_lane' -p no:cacheprovider

benchmark: peers
	tools/install-sourcetracker2
	$(IN_VENV) python -m benchmarks.composition_speed
	$(IN_VENV) python -m benchmarks.composition_growth
	$(IN_VENV) python -m benchmarks.sources_speed

accuracy: peers
	$(IN_VENV) python -m benchmarks.composition_accuracy
	$(IN_VENV) python -m benchmarks.sources_accuracy

peers: .venv/.compiled
	tools/apt-install $(PEER_PACKAGES)

clean:
	rm -rf build .venv .venv-current

.venv/.ready: setup.py tools/make-venv tools/requirements-demo.txt
	tools/make-venv
	touch $@

.venv/.compiled: .venv/.ready
	@echo "Compiling the kernels, once. This takes about a minute."
	.venv/bin/python tools/compile-kernels.py > /dev/null
	.venv/bin/qiime dev refresh-cache
	touch $@

.venv/.test-ready: .venv/.ready tools/requirements-test.txt
	if command -v apt-get >/dev/null; then tools/apt-install $(TEST_PACKAGES); fi
	.venv/bin/python -m pip install --quiet -r tools/requirements-test.txt
	.venv/bin/python -m ipykernel install --sys-prefix
	touch $@

.venv-current/.ready: .venv/.ready tools/make-current-venv tools/requirements-current.txt
	tools/make-current-venv
	touch $@
