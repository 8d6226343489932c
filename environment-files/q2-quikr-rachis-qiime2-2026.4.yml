# On Apple Silicon, put CONDA_SUBDIR=osx-64 before `conda env create`: see docs/install.md.
channels:
  - https://packages.qiime2.org/qiime2/2026.4/qiime2/released
  - conda-forge
  - bioconda
dependencies:
  - rachis-qiime2
  - pip
  - pip:
      # The checkout that holds this file. The QIIME 2 Library needs q2-quikr@git+URL here instead.
      - ..
