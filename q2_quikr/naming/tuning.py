"""The numbers that tune the naming of sequences. `make constants` shows what each is worth."""

# --- The search

# Smaller references are quick to search, and too sparse to tell junk from a distant relative.
LEAST_SCREENED = 5000
# References are counted one by one in so many blocks of 512, and in any that could hold the best,
BEST_BLOCKS = 16
# unless that would have under this share of the query's 8-mers. Junk would have all blocks counted.
FAINT = 0.25
# The shortlist is chosen from so many of the best references.
POOL = 64
# It takes so many whatever their lineages.
VERY_BEST = 8
# Then it takes the best of each further lineage, up to so many in all.
SHORTLIST = 12
# A window is first sought within so many bases of where the last one lay.
NEARBY = 64
# With fewer anchors there, the whole reference is searched.
SURE_ANCHORS = 6
# Gaps may move an anchor so many bases from the median diagonal.
DRIFT = 40
# And so many more for each base of the query.
DRIFT_PER_BASE = 0.05
# Past the last anchor, a mismatch costs so many matches.
MISMATCH_COST = 2
# A window ends once its score has fallen so far.
GIVE_UP = 12
# A reference may be shorter than a read, but only so much of the read is excused for that.
LEAST_COMPARED = 143
# Short reads of junk match by chance, so they must find as many 8-mers as a read with so many.
LEAST_DEMANDED = 93
# So many unmatched bases at an end may be an adapter. Any more count as differences.
EXCUSED = 30
# A window must be this share as long as the one that shares most: a partial reference is not the
# nearest for being short.
LEAST_COVER = 0.4

# --- The choice of a reference

# A sequence less similar than this is tried on the other strand too.
DOUBTFUL_SIMILARITY = 0.35
# An unnamed reference is chosen only if it is nearer than every named one by so many differences.
CLEARLY_NEARER = 1.5
# And only if its window is this share of the longest.
WHOLE_WINDOW = 0.9
# The log of a vote falls by so much for the first difference beyond the nearest reference.
VOTE_DECAY = 2.0
# A reference ties with the chosen one if it has this share of its vote.
TIED_VOTE = 0.02
# A reference that missed the shortlist is taken to be so much further than the last on it.
UNLISTED = 0.01

# --- Calibration

# So many pieces of a reference are searched for, to calibrate it,
TRIALS = 9000
# but at most so many for each of its sequences.
TRIALS_EACH = 10
# This share of them are mates that do not overlap.
PAIRED_TRIALS = 0.15
# This share of users' queries are taken to have their very sequence in the reference.
EXACT_QUERIES = 0.25
# No trial counts for more than so many.
MOST_TRIAL_WEIGHT = 8.0
# An unnamed reference within this distance of a named one is taken for its copy.
COPY_DISTANCE = 0.01
# How hard the fitted coefficients are pulled towards the cautious ones.
RIDGE = 0.3
