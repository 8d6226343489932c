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

# The misfit from which `summarize` gives each verdict.
MISFIT_OF_NOVEL = 0.1
MISFIT_OF_WRONG_REFERENCE = 0.6

FOLDS = 5
MAX_FOLDS = 100
REPEATS = 1
MAX_REPEATS = 100
# A fold's reads are held in memory. The paper used 800,000.
MAX_READS_PER_FOLD_SAMPLE = 1_000_000
