"""Every default and limit that a user can meet, written once. These are common to all actions."""

JOBS = 1
NUM_PARTITIONS = 1
RANDOM_SEED = 42
MAX_SEQUENCE_LENGTH = 50_000
MAX_SEQUENCES = 2_000_000
MAX_BASES = 3_000_000_000
