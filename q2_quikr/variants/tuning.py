"""The numbers that tune the search for variants. `make constants` shows what each is worth."""

# --- Errors

# Reads are gathered within this share of their bases, beyond what their errors explain.
RADIUS = 0.015
# Standard deviations of a read's own errors that are allowed for.
ALLOWED_DEVIATIONS = 2.5
# A mismatch is weighed as evidence for a relative this far away, against an error.
RELATIVE_DISTANCE = 0.04
# PCR makes errors that no quality shows, so no base is taken to be better than this.
LEAST_RATE = 0.001
# Qualities that never vary say little, so short reads start from this error rate.
ORDINARY_RATE = 0.005
# The same for long reads.
ORDINARY_LONG_RATE = 0.04
# The qualities count for as much as this many bases seen.
PRIOR_BASES = 2000

# --- Gathering reads

# A founder speaks for its members, so they overhang it by at most so many bases.
MAX_OVERHANG = 12
# And they have at least this share of its length.
MIN_COVER = 0.5
# It may lack so many more of the bases that they have.
MOST_BLIND = 24
# A seed that so many founders hold is conserved. It files no more, and singles none out.
CONSERVED_SEED = 4
# Of the founders that share most seeds with a read, so many are aligned with gaps.
CONTENDERS = 2
# A founder is tried once it has so many votes. A seed that is not conserved has two.
LEAST_VOTES = 4
# A contender has this share of the votes of the best, or of those expected.
CLOSE_VOTE = 0.6
# So many lone reads may found a cluster in the first round.
FIRST_FOUNDERS = 128
# Once a round places less than this share of the waiting reads, they all may found.
UNREWARDING_ROUND = 0.1

# --- Comparing reads

# A cluster may hold a variant with a gap this long, besides its reads' errors.
SPARE_EDITS = 6
# A read is out of step with its centre if this share of its bases differ, beyond its errors.
OUT_OF_STEP = 0.15

# --- Refining clusters

# About so many reads are enough for a first consensus.
POLISHERS = 48
# It is taken at most so many times.
POLISHING_ROUNDS = 4
# A consensus is worth at most this many reads, divided by their rate of gaps.
RECURRING_GAPS = 0.2
# A group is split into haplotypes at most so many times over.
SPLITTING_ROUNDS = 16
# A consensus that has changed so many times running is split as it is.
PATIENCE = 3
# A group that loses a smaller share of its reads keeps its consensus without another look.
UPSETTING_LOSS = 0.02
# A sample of so many reads should hold some that are alike.
READS_TO_SHOW_NOISE = 100
# If under this share of them gather, they are tried as noisy reads,
HARDLY_GATHERED = 0.05
# with this error rate,
NOISY_RATE = 0.07
# and are taken to be that if this share then gather.
MOSTLY_GATHERED = 0.7
# Where qualities are flat, the errors of about so many reads are looked at first.
PILOT_READS = 800
# Their rate is smoothed over so many cycles,
SMOOTHED_CYCLES = 21
# and a cycle gets a lower grade if it has this many times the errors of the better ones.
WORSE_CYCLE = 2.0
# Reads that prove worse than assumed are gathered again, at most so many times,
RATE_RETRIES = 3
# at this multiple of the error rate that was seen.
RATE_MARGIN = 1.3

# --- The consensus

# A difference with at most this share of its base's votes, or in one read only, is an error.
ERROR_SHARE = 0.2

# --- Splitting haplotypes

# The log-likelihood ratio at which shared differences are a haplotype.
SIGNIFICANT = 10.0
# Errors gather at some places. One may be this many times as common as all errors are a base,
HOT_SPOT = 3.0
# plus this many times the rate of gaps.
HOT_SPOT_GAPS = 10.0
# PCR can give any error this share of the reads.
LEAST_BOUND = 0.003
# However prone a base is, errors give no more than this share of the reads one allele.
MOST_BOUND = 0.6
# The chance of each further shared error, once there is one: bad reads have many.
LINKED = 0.03
# Differences nearer than this may be one event, differently aligned.
APART = 10
# A base is judged on the best grade that this share of the reads reach there.
WELL_COVERED = 1 / 3

# --- Hot spots

# So many bases before a base, or after it, are its motif.
MOTIF = 3
# Motifs are also learnt in so many stretches of an amplicon.
ZONES = 3
# They are learnt from groups of so many reads,
WITNESS_READS = 40
# and from at most so many groups.
MOST_WITNESSES = 48
# A base at which more of the reads differ holds a true variant.
MOST_MOTIF_RATE = 0.05
# A motif's rate is that which its bases reach in this share of their reads.
MOTIF_QUORUM = 0.75
# An allele is an error if one strand has under this share of its due,
LOPSIDED = 0.3
# and chance would give that less often than this.
LOPSIDED_CHANCE = 0.001

# --- Errors of a PCR

# No polymerase makes more errors than this, a base and a cycle.
MOST_PCR_ERRORS = 1e-4
# So many true neighbours are allowed for at each abundance, however few organisms have it.
SPARE_ORGANISMS = 0.3

# --- Primers that slip

# A primer may sit so many bases from its place.
MOST_SLIP = 2
# A variant has its amplicon's usual length if more than this share of its reads do.
LEAST_UNSLIPPED = 0.1

# --- Chimeras

# A parent has this many times its chimera's reads.
SKEW = 2
# A chimera could as well be a true variant of a parent from which it differs by so many bases.
CLOSE_PARENT = 2
# It is taken for one if it has more reads than if this share of all molecules had crossed once.
MOST_CROSSING = 1.0
# Chimeras form in proportion to their parents' reads, so only the commonest are parents.
MOST_PARENTS = 512
# A lone read may have so many errors and still be a chimera.
LONE_ERRORS = 3
# Two parents must leave so many fewer mismatches than one, for each that they leave.
GAIN_PER_ERROR = 2
# So many bases at each end give a glimpse of a parent,
GLIMPSE = 40
# which explains nothing if both have so many mismatches.
UNRELATED_GLIMPSE = 12
# A sequence is a copy of a parent only if their known bases agree over this share of the parent.
LEAST_AGREEMENT = 0.5

# --- What is kept

# A variant needs so many reads.
LEAST_READS = 3
# A consensus of few reads keeps some of their gaps. It needs so many times the root of their rate.
READS_FOR_GAPS = 50.0
# A lone read is put down to its quality if more than this share of its bases are poor.
POOR_READ = 0.05

# --- Pooling

# A read is of a study's variant if no more of its good bases differ.
LONE_MISMATCHES = 1
# Reads are taken from a commoner neighbour if its errors would give as many less often than this.
SURPRISING = 0.05

# --- Naming

# Poor bases are hidden from the search, unless they are more than this share of a sequence.
MOST_HIDDEN = 0.4
