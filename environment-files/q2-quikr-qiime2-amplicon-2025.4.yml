channels:
  - https://packages.qiime2.org/qiime2/2025.4/amplicon/released
  - conda-forge
  - bioconda
dependencies:
  - qiime2-amplicon
  - pip
  - pip:
      # The checkout that holds this file. The QIIME 2 Library needs q2-quikr@git+URL here instead.
      - ..
