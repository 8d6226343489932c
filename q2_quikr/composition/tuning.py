"""The numbers that tune the joint solve of several regions. `make constants` shows their worth."""

# A reference that no variant chose is tried if this share of the regions list it.
WIDELY = 0.8
# A reference is e times less likely for so many more differences than the variant's best has,
EXACTNESS = 0.2
# and this share of those that the best has, or that the reference has in other regions.
NOVELTY = 0.75
# One that is less likely than this is left out.
LEAST_FIT = 0.02
# Two amplicons are one region if both cover this share of the stretch that either does.
ONE_STRETCH = 0.8
# Two regions are of one gene if this share of one's reads fit references that the other has.
ONE_GENE = 0.3
# A region with under this share of the deepest one's reads stays apart.
LEAST_REGION = 0.03
# A region of so many reads has half the say of a deep one.
TELLING_DEPTH = 100
# The mixture is fitted in three stages of so many rounds,
ROUNDS = 40
# and in the second, references claim reads by this power of their abundances.
SHARPENING = 1.3
# A region misses an organism if it has under this share of the reads that the others foretell,
MISSED = 0.1
# and those are more than so many.
SURELY_SEEN = 4
