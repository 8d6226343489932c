"""The numbers that tune the model of contamination. `make constants` shows what each is worth."""

# --- Each sample's share of kit

# The fit starts from features whose mean square root in blanks is this share of that in samples.
START_RICHER = 0.7
# Of more than three blanks, this share must hold a feature for it to measure the kit.
AGREEING_BLANKS = 0.3
# Unless such features are under this share of the blanks.
LEAST_AGREED = 0.1
# Then any feature of a blank may, if this share of the samples holds it.
WIDESPREAD = 0.1
# Samples and features are judged in turn, so many times.
ROUNDS = 5
# A contaminant stays a marker until its log odds by the blanks fall so far below even.
MARKER_LEEWAY = 2.0
# A well with so many kit reads says half as much about the kit as a very deep one.
HALF_WEIGHT_READS = 100
# A feature is left out of the measure that it is judged by, but for this share of it.
SELF_TRUST = 0.02
# A denoiser drops rare features, so a sample may hide so many times the table's least counts.
HIDDEN_COUNTS = 5.0
# But no more than this share of its reads.
MOST_HIDDEN = 0.01

# --- Following the kit

# Samples are pooled in tiers whose shares of kit differ by this factor.
TIER_RATIO = 3.0
# No sample counts for more than so many times the median depth of its tier.
DEEPEST_IN_TIER = 1.5
# However many wells a tier has, the log of a contaminant's share of the kit strays this far.
TIER_STRAY = 0.5
# A resident's abundance is measured against at least this share of a sample.
LEAST_OWN = 0.25
# From tier to tier, the log of a resident's abundance moves with this standard deviation.
RESIDENT_DRIFT = 0.7
# Or, with this chance, the next tier is another kind of sample, in which it may be anything.
OTHER_KIND = 0.25
# Where the kit falls by this factor from one tier to the next, so do a quarter of the residents.
HALF_GAP = 30.0
# With this log likelihood ratio, a feature follows the kit so firmly that it cannot have leaked.
# None counts for more, since one kind of sample can shade into another as the kit does.
FIRMLY_FOLLOWS = 3.0
# With this one, a feature that follows the DNA concentrations counts as seen in a blank.
FOLLOWS_CONCENTRATION = 3.5

# --- Contaminants that blanks show

# The log odds that a feature is the kit's, if the blanks hold enough of it.
SEEN_LOG_ODDS = 4.0
# They hold enough if the samples need no more than so many times as much.
ENOUGH_IN_BLANKS = 2.5
# Beyond that, the odds fall with this power.
TRACE_POWER = 4.0
# Blanks may differ in their kits, so this quantile of them counts if it is above their mean.
RICH_BLANKS = 0.75
# The share of the blanks' features, by square root of abundance, that set how much kit there is.
MOST_FEATURES = 0.55
# With no more than so many blanks, they cannot lower it.
FEW_BLANKS = 5.0
# The kit of blanks and that of samples differ by this squared CV, however many there are.
BLANK_SCATTER = 0.5

# --- Contaminants that no blank caught

# A contaminant may enter after the blanks, so that all of them miss it, with this chance.
BYPASSES_BLANKS = 0.1
# One that is this share of the kit has half that chance, since few can be so rich.
BYPASSING_SHARE = 0.15
# Blanks are taken to show at least this share of the kit.
LEAST_COVERAGE = 0.33
# A feature is ordinary if the cleanest samples hold this share of what the mean sample does.
ORDINARY = 0.2
# A sample's other features may be so many times the kit that blanks are expected to miss.
LOAD_TOLERANCE = 2.0
# And so many times its kit besides.
LOAD_SLACK = 0.3
# And so many more, where clean and dirty samples alike hold the same few organisms.
PLAIN_SLACK = 8.0
# Those are few if the cleanest samples have about this share in features that are not ordinary.
PLAIN_NOVELTY = 0.01
# They are the same if this share of the dirty samples is ordinary.
SAME_KIND = 0.1
# The log odds that a sample's load gives a feature go no further than this, either way.
MOST_LOAD_EVIDENCE = 6.0
# To take a resident for such a contaminant is so many times worse than to leave one in.
COST_OF_LOSS = 4.0

# --- Reads

# The chance that a sample holds one of the kit's features of its own.
OWN_CHANCE = 0.01
# A feature's reads may stray by this squared CV more than the kit's commonest were seen to.
CELL_SCATTER = 0.2

# --- Leakage

# A blank is fitted with so many of the samples most like it, and with the mean of all.
DONORS = 12
# A sample under this share of the median depth has too little DNA to be one of them.
SHALLOWEST_DONOR = 0.1
# Nor is one with this share in features that follow the kit firmly.
DIRTIEST_DONOR = 0.4
# Features with this share of the median sample bound what leaks from such samples.
MAJOR_SHARE = 0.02
# One that it shares with the blanks is the kit's if they hold so many times that bound.
BEYOND_LEAKAGE = 10.0
# How far a leaked feature strays from its expected count, as a squared CV.
LEAK_SCATTER = 0.3
# The chance that a feature which leaked is in the kit too.
IN_KIT_TOO = 0.2
# Counts differ plainly when their square roots differ by this much: three standard deviations.
PLAINLY = 1.5
# A well is clearly richer in a feature than another if it has so many times the share.
CLEARLY_RICHER = 1.5
# Features chosen for being scarce in a blank understate its leakage by up to this factor.
UNDERSTATED = 1.5
# A shallow blank has too few of them, so the fit on all features counts as so many reads.
START_READS = 3.0
# A blank with less than this share of its own speaks only for what no sample is as rich in.
SUSPECT_OWN_SHARE = 0.45
# Stray reads cannot make blanks so many times as rich in a feature as the mean sample.
ENRICHED = 2.0
# Blanks with so many features each have half the risk of being a few stray molecules.
FEW_FEATURES = 50
# That risk goes with this power of how far they look like a draw from the samples.
STRAY_POWER = 3.0
# A feature of the blanks is put down to strays if those would bring as much with this chance.
STRAY_CHANCE = 0.01
# A sample that holds so many times what other wells show of a feature may be its origin.
BEYOND_KIT = 5.0
# With this share of the mean blank leaked, all speak only for such features; with less, for more.
LEAKY_STUDY = 0.4
# A blank with less than this share of its own counts as all leakage.
LEAST_OWN_SHARE = 0.02
