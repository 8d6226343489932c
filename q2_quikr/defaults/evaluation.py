"""Defaults and limits of simulation, evaluation and cross-validation."""

SAMPLES = 1
MAX_SAMPLES = 10_000
READS_PER_SAMPLE = 10_000
MAX_READS_PER_SAMPLE = 20_000_000
DIVERSITY = 100
# Each model with the parameter that the Quikr paper gave it.
ABUNDANCE_PARAMETERS = {"power-law": 0.705, "exponential": 1.0, "even": 0.0}
ABUNDANCE_MODEL = "power-law"
READ_LENGTH = 250
READ_LENGTH_SD = 0.0
SUBSTITUTION_RATE = 0.005
HOMOPOLYMER_ERRORS = False
CHIMERA_RATE = 0.0

THRESHOLD = 1e-4
# As many as there are colours that colour-blind readers can tell apart.
MAX_OBSERVED_TABLES = 9

# `evaluate` calls a run good up to these shares of a sample. They are conventions. PCR and copy
# number alone move a fifth of a mock community's reads.
GOOD_WRONG_NAMES, GOOD_MISSED, GOOD_UNRESOLVED, GOOD_BIASED = 0.02, 0.1, 0.2, 0.3

# From these values on, `summarize` says that a sample needs care. They are conventions.
# With 100 reads, a share of a half is known to within 10 points.
ENOUGH_READS = 100
OFF_TARGET_SHARE = 0.1
# Illumina reads have 0.1 to 1% errors.
POOR_ERROR_RATE = 0.02
LOST_SHARE = 0.3
NOVEL_SHARE = 0.2
OVERHANG_SHARE = 0.03
MISFIT_OF_NOVEL = 0.1

# `cross-validate` trusts a rank where this share of names is right, and this share of reads named.
TRUSTED_RIGHT, TRUSTED_NAMED = 0.9, 0.5

FOLDS = 5
MAX_FOLDS = 100
REPEATS = 1
MAX_REPEATS = 100
# A fold's reads are held in memory. The paper used 800,000.
MAX_READS_PER_FOLD_SAMPLE = 1_000_000
