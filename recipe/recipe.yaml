package:
  name: q2-quikr
  version: 0.3.0

source:
  path: ..

build:
  noarch: python
  script: python -m pip install . --no-deps --no-build-isolation

requirements:
  host:
    - python >=3.10
    - pip
    - setuptools >=64
  run:
    - python >=3.10
    - qiime2 >=2024.10
    - q2-types >=2024.10
    - altair >=5.3
    - biom-format >=2.1.12
    - dnaio >=1.2
    - jinja2
    - jsonschema >=4.10
    - natsort >=8
    - numba >=0.59
    - numpy >=1.24
    - pandas >=1.5
    - python-isal
    - scipy >=1.10
    - tqdm
    - vl-convert-python >=1.6,<2
    - xopen >=1.9

tests:
  # The CLI's package is q2cli up to 2026.7 and rachis-cli after, so this asks the framework.
  - script:
      - python -c "from qiime2.plugins import quikr"

about:
  summary: QIIME 2 plugin for amplicon composition and source tracking
  license: BSD-3-Clause
  license_file: LICENSE
