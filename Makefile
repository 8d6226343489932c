TEST_PACKAGES = chromium q2-diversity-lib q2-emperor q2-feature-table q2-metadata q2-taxa vsearch
PEER_PACKAGES = grinder kraken2 q2-feature-classifier rdp-classifier vsearch

.PHONY: install demo test lint test-debian test-current benchmark clean

install: .venv/.ready

demo: .venv/.ready
	PATH="$(CURDIR)/.venv/bin:$$PATH" examples/demo.sh build/demo

test: lint .venv-current/.ready
	$(MAKE) --jobs=2 --output-sync=target test-debian test-current

lint: .venv/.test-ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

test-debian: .venv/.test-ready
	PATH="$(CURDIR)/.venv/bin:$$PATH" .venv/bin/python -m pytest -m 'not current_lane'

# This lane also turns on numba's bounds checks, so it keeps its compiled code apart.
test-current: .venv-current/.ready
	PATH="$(CURDIR)/.venv-current/bin:$$PATH" NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR="$(CURDIR)/.venv-current/numba" \
		.venv-current/bin/python -m pytest -m 'not debian_lane' -p no:cacheprovider

clean:
	rm -rf build .venv .venv-current

.venv/.ready: setup.py tools/make-venv tools/requirements-demo.txt
	tools/make-venv
	touch $@

.venv/.test-ready: .venv/.ready tools/requirements-test.txt
	if command -v apt-get >/dev/null; then tools/apt-install $(TEST_PACKAGES); fi
	.venv/bin/python -m pip install --quiet -r tools/requirements-test.txt
	touch $@

.venv-current/.ready: .venv/.test-ready tools/make-current-venv tools/requirements-current.txt
	tools/make-current-venv
	touch $@
