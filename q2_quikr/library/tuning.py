"""The numbers that tune the survey and the cutting. `make constants` shows what each is worth."""

# --- The pool

# About so many reads or pairs stand for a run,
POOLED_READS = 4000
# with at least so many from each sample.
LEAST_POOLED = 32
# So many samples are read to their ends,
LEAST_READ_THROUGH = 3
# or one in so many. Of the rest only the head is read,
SAMPLES_PER_READ_THROUGH = 32
# but for so many whose head fits no amplicon.
MOST_SECOND_LOOKS = 8
# Work starts once so many of such a sample's reads are seen, and the rest are watched as they pass.
FIRST_LOOK = 12_000
# It starts anew if a word proves this many times as common in those,
SURPRISING_GAIN = 4.0
# and chance would give that less often than this.
SURPRISING_CHANCE = 1e-7
# Reads this long are whole molecules from PacBio or Nanopore.
LONG_READ = 600
# Their pool is this share of the size, since they take longer to search.
LONG_POOL_SHARE = 0.4
# So many bases at each of a molecule's ends are looked at.
END_WIDTH = 400
# A primer or an adapter must be seen so many times,
LEAST_SIGHTINGS = 4
# and an unlisted primer in this share of the pool, or in a quarter of one sample's reads.
LEAST_SHARE = 0.002
# Beside reads with primers, those with none are an amplicon if they are this share of the run.
LEAST_BARE_SHARE = 0.01
# A start that shows nothing of a primer itself is taken for one only in this share of a run.
LEAST_DOUBTFUL_SHARE = 0.005
# In a noisy run, any unlisted primer needs this share of the ends.
LEAST_NOISY_SHARE = 0.02
# A sign that this share of some reads show is no accident.
FLANKED = 0.25

# --- Matching primers

# The most bases of spacer and barcode before a primer,
LEAD = 40
# and of those and an adapter.
WIDE_LEAD = 200
# A read that starts or stops inside a primer needs so many of its bases,
LEAST_OVERLAP = 12
# or so many in a noisy run,
LEAST_NOISY_OVERLAP = 5
# where a primer may have one edit in so many bases.
NOISY_BASES_PER_EDIT = 4
# A run is noisy if that finds this share more primers.
NOISY_GAIN = 0.04
# Short reads must also show this many gaps a base, as Nanopore's and Ion Torrent's do,
NOISY_GAPS = 0.0012
# in a look at so many.
GAP_READS = 300
# So many ends are searched for every known adapter.
FLANK_GLIMPSE = 60

# --- Listed primers

# So many ends are searched for every listed primer.
GLIMPSED_ENDS = 400
# If so many match, all are tried on every end.
PANEL = 48
# A listed primer is recognised without so many of its first bases.
CLIPPED_BASES = 4
# So many bases before a listed primer could be another, and so need a sign of a library.
ROOM_FOR_ANOTHER = 20
# So many could be a barcode and its linker, though every read has the same.
USUAL_BARCODE = 14
# Sites within so many bases of the starts of both mates are primers.
EARLY_START = 2
# A site has no spacers if this share of its reads start with some primer.
MOSTLY_FLUSH = 0.8
# Spacers spread a far primer's start over at most so many bases, and a near one's over twice that.
STEADY_SPREAD = 12
# A primer that starts further out in this share of a site's reads takes its place.
OUTER_SHARE = 0.35
# A primer that matches this share as often as the best is its rival,
NEARLY = 0.7
# if it starts within so many bases of the first.
SAME_SITE = 6
# A rival may have this multiple of the misses that errors explain,
MISS_MARGIN = 1.25
# and so many more a read.
SPARE_MISSES = 0.6
# A miss in every read counts against it as much as so many mixed bases that never vary.
MISS_DOUBT = 12.0
# A constant base before a rival counts as so many,
LINKER_DOUBT = 2.0
# and a listed pair outweighs so many.
PAIR_CREDIT = 4.0
# A primer inside another, with under this share of its reads, is that one damaged.
REMNANT_SHARE = 0.1

# --- Unlisted primers

# So many reads of a site or a family are lined up.
LINED_UP = 800
# A read that has a gap is put back in step with the rest by its next so many bases.
STEP_BASES = 6
# At most so many families are looked into.
MOST_FAMILIES = 96
# Once so many start with their gene, the small ones that are left are taken to do so too.
ENOUGH_BARE = 4
# If this share of a family's reads have one lead, those with far other leads are another primer's.
USUAL_LEAD = 0.4
# The stretch that tells twins is the longest that gives so many,
ENOUGH_TWINS = 100
# and they are sure if it has so many bases.
SURE_TWINS = 56
# No organism counts as more than so many reads in how twins differ,
MOST_SAY = 12
# and fewer twins than this count for less.
LEAST_SAY = 4
# Bases of a lower quality are left out, unless that is over a quarter of them.
TELLING_QUALITY = 20
# A column is constant if two reads differ there less often than this, beyond their errors.
LEAST_VARIETY = 0.05
# It is mixed if two twins differ there this often,
LEAST_MIXING = 0.12
# and at least this share as often as any two reads.
TWINS_AS_MIXED = 0.55
# It is the gene's if they differ under this share as often.
TWINS_AS_SETTLED = 0.25
# In a spacer or a barcode, two reads differ at least this often.
BARCODE_VARIETY = 0.3
# A barcode has so many such columns.
LEAST_BARCODE = 3
# So many bases that are the same at both ends of most molecules are a barcode.
LEAST_TWIN_TAG = 6
# So many columns before a primer are looked at for a spacer.
TELLING_LEAD = 12
# A column tells nothing unless this share of the reads have begun by then,
LEAST_COVERED = 0.3
# and a primer starts where this share have.
MOSTLY_COVERED = 0.7
# An unlisted primer has at least so many bases,
SHORTEST_UNLISTED = 15
# and at most so many.
LONGEST_UNLISTED = 30
# It ends within so many bases of its last mixed one.
PAST_MIXED_BASE = 14
# Unless its mixed bases go further, it is taken to have so many.
USUAL_PRIMER = 22
# The last so many of those may be the gene's, and so match anything.
UNSURE_BASES = 4
# Only its last so many bases are matched, since a barcode may hide among the first.
LONGEST_SPELLED = 26
# It ends where a listed primer does, if the same bases follow within so many of its guessed end.
COCKTAIL_SHIFT = 8
# A start that lacks single bases at so many places is a primer.
LEAST_LOSSES = 5
# So are the two ends of a molecule, if right after both two reads differ this often.
SHARP_VARIETY = 0.15
# Starts are ragged if twins' first bases agree under this share as often as later ones.
RAGGED_AGREEMENT = 0.5

# --- Ends and strands

# So many ragged reads are compared, to see whether they start all along their gene.
FRAGMENT_READS = 400
# Whole amplicons start within so many bases of each other, however ragged their adapters are.
RAGGED_START = 30
# A run of which a greater share do has no exact ends.
MOST_FRAGMENTS = 0.4
# Runs have a multiple of so many cycles, or one more.
ROUND_CYCLES = 25
# A sequencer takes up to so many bases off a read whose end happens to look like an adapter.
TRIMMED_BY_CHANCE = 6
# The sequencer stopped reads if this share have such a length,
STOPPED = 0.3
# or if this share have the greatest length and no far primer.
PILED = 0.05
# A fixed length leaves so many bases for a spacer and a primer.
ROOM_FOR_PRIMER = 45
# Reads are whole molecules if this share reach their far primer.
REACHING = 0.3
# A sample is ragged if this share of its reads end elsewhere than their organism's do.
RAGGED_READS = 0.3
# A ragged run gets a length that at most this share of its reads fall short of.
LOST_TO_LENGTH = 0.2
# Reads have one length if this share are within a base of it.
TIGHT = 0.9
# Twins that differ by a base this often were stopped, not merged.
JITTER = 0.1
# An amplicon has one length if this share of its inserts are within a base of it.
ONE_LENGTH = 0.5
# Fewer bases between two primers are a dimer.
LEAST_INSERT = 11
# Inserts of under 32 bases are kept for trnL, and for an unknown marker that is usually under this.
SHORT_MARKER = 80
# So many reads with no primer are compared for their strands,
STRAND_READS = 96
# which are mixed if this share lie against the rest.
MIXED_STRANDS = 0.02
# A layout keeps so many of them.
EXAMPLES = 32

# --- Damage and mates

# A sequence that has so many 13-mers of adapters is no gene.
LEAST_ADAPTER_WORDS = 4
# A read with fewer known bases is dead.
LEAST_LIVE_BASES = 20
# So many of one base in a row are no gene's.
DEAD_STRETCH = 48
# A tail is dark if it scores this, at 1 for a G,
DARK_SCORE = 20
# and minus this for another base.
NOT_DARK_COST = 2
# Mates merge if their overlap scores this, at 1 for a match and -1 for a mismatch,
LEAST_OVERLAP_SCORE = 12
# less this where both bases are fair.
FAIR_MISMATCH_COST = 3
# No other overlap is tried after one with this score, and half of what it could have.
SURE_OVERLAP_SCORE = 40
