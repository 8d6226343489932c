"""The numbers that tune the default model of sources. `make constants` shows what each is worth.

docs/source-model.md puts them in their equations. A spread (SD) is of a natural logarithm.
"""

# --- A source's samples

# A sample of this depth counts half as much in a pool as a very deep one.
HALF_WEIGHT_READS = 1000
# Turns the unevenness of square roots between samples into a squared coefficient of variation.
UNEVENNESS = 3.0

# --- Which sources are in a sink

# The prior odds that a lone source is in it. They fall with the root of the number of sources.
SOURCE_ODDS = 3.5
# The shape of the gamma prior on its size.
SIZE_SHAPE = 0.4
# A source that is less like the sink than this, relative to the likest, is left out,
UNLIKE = 0.15
# unless a trial run finds it present, or gives it a share of this much.
NEGLIGIBLE = 0.01

# --- Drift: the variance by which a source's log abundances have changed

# The prior chance of change, then the median and spread with change and without.
CHANGED_CHANCE = 0.6
CHANGED_DRIFT = 2.7
CHANGED_SD = 1.1
UNCHANGED_DRIFT = 0.003
UNCHANGED_SD = 0.7
# Sources scatter this far about the drift that they have in common,
DRIFT_SCATTER = 0.3
# except that each has this chance of a drift all its own.
OWN_DRIFT_CHANCE = 0.5
# The degrees of freedom of a feature's log factor. Fewer make blooms and crashes likelier.
TAIL = 8.0
# A feature's drift falls with its abundance to this power.
FICKLE_POWER = 0.15

# --- Loss of a source's features

# The median and spread of the odds of loss, for an abundance and a variance of 1.
LOSS = 0.04
LOSS_SD = 2.3
# Any feature has this chance of being lost, as when a denoiser merges it with another.
LEAST_LOSS = 0.007

# --- The background

# A source this like the sink, relative to the likest, has half a vote.
HALF_LIKENESS = 0.25
# A source votes for a feature by its abundance to this power.
VOTE_POWER = 0.25
# A newcomer's abundance goes with its abundance in the sources, and its votes, to these powers.
ABUNDANCE_POWER = 0.6
COMMONNESS_POWER = 0.3
# The squared scale of its log, and its degrees of freedom.
NEWCOMER_VARIANCE = 2.8
NEWCOMER_TAIL = 40.0

# --- Newcomers among the background's features

# Their median share, for each unit of the sink that is in no source of the study,
OVERLAP = 0.45
# which grows with the number of sources that hold a feature to this power,
OVERLAP_GROWTH = 1.6
# and is reckoned from a novel share that is greater by this much.
LEAST_NOVEL = 0.003
# The median is never more than this part of what the sink has in those features.
MOST_OVERLAP = 0.15
# The spread of that share.
OVERLAP_SD = 0.75
# Their median number, for each feature that the sink shares with the background, which grows
# likewise, and its spread.
RICHNESS = 0.13
RICHNESS_GROWTH = 1.2
RICHNESS_SD = 0.9
# The chance that a feature is one of the Unknown's own, for each unit of the novel share.
STRAY_CHANCE = 0.14

# --- Whose the reads are

# A source gains newcomers for what its samples missed, and so many for each unit of drift.
TURNOVER = 0.033
# The spread of that gain.
TURNOVER_SD = 1.05
# The prior chance that a sink has an Unknown at all.
UNKNOWN_CHANCE = 0.5
# A source is unchanged below this variance.
UNCHANGED_BELOW = 0.018
# Beside unchanged sources, a changed one is a look-alike with this chance,
LOOK_ALIKE_CHANCE = 0.94
# which is halved if they are only this share of the sink.
HALF_SURE_SHARE = 0.02
# In a sink that is half Unknown, the odds that a changed source's read is too, and their spread.
HIDDEN = 0.13
HIDDEN_SD = 2.3

# --- The weight of the counts

# A larger count is scaled down to this, which bounds how exactly one feature is believed.
CAP = 64
# Features do not change independently, so those of a source that shares this many count half.
HALF_WEIGHT_FEATURES = 50

# --- Verdicts

# A blank shows only some contaminants, so its interval reaches to this many times its share.
BLANK_SHORTFALL = 1.5
# A source is present with this much evidence,
EVIDENCE = 3.0
# and at least this part of the detection limit, since samples of one run share traces,
TRACE = 0.1
# unless more than this part of the other groups' samples fit as well.
RIVALS = 0.1
