"""The numbers that tune alignment and strands. `make constants` shows what each is worth."""

# --- Alignment

# The start may be this far off the diagonal that the caller expects.
FREE_START = 6
# A path is dropped once it lags the best by this many bases of both sequences together.
MOST_LAG = 40
# An alignment is given up once it is so many edits ahead of the pace that it is allowed.
BUNCHED_EDITS = 24
# So many mismatches in 64 fair bases are what a gap looks like,
GAP_SIGNS = 8
# or so many in 64 of any grade.
GAP_SIGNS_WHEN_POOR = 28

# --- Strands

# So many sequences set the common strand.
STRAND_SETTERS = 1024
# Standard deviations of evidence needed to turn a sequence. Unrelated ones are left as given.
CLEAR_EVIDENCE = 6.0
# The votes of a sequence's ends settle its strand if they add up to this.
LANDSLIDE = 120

# --- Primers

# A primer may have one mismatch in so many bases.
BASES_PER_MISMATCH = 8
