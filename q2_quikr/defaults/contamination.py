"""The codes and limits of `decontaminate`."""

NO_BATCH = "none"
MIN_BLANK_READS = 50
# A sample is flagged from this estimate on, if its interval reaches past a half. Estimates stray,
# and to miss such a sample costs more than to look at one that is nearly as dirty.
NEARLY_HALF = 0.42

SAMPLE, CONTROL = ROLES = ("sample", "control")
# Each note's code in the stats of `decontaminate`, and what it means.
DECONTAMINATION_NOTES = {
    "empty": "has no reads",
    "mostly-contamination": "estimated to be about half contamination, or more",
    "borrowed-kit": "cleaned without a control of its own batch",
    "by-concentration": "cleaned by the DNA concentrations alone, since no control is usable",
    "no-usable-control": "left as it was: no control holds enough reads of its own",
    "too-few-reads": f"not used: under {MIN_BLANK_READS} reads, after those that leaked into it",
    "no-sample": "no sample is in its batch",
}
# What the notes of stats stored by 0.2.0 mean, where that differs.
STORED_NOTES = {
    "no-control": "left as it was: its batch has no control",
    "no-usable-control": "left as it was: no control of its batch holds enough reads of its own",
    "mostly-contamination": "over half was removed, and contaminants that no control shows remain",
}
