"""The codes and limits of `decontaminate`."""

NO_BATCH = "none"
MIN_BLANK_READS = 50

SAMPLE, CONTROL = ROLES = ("sample", "control")
# Each note's code in the stats of `decontaminate`, and what it means.
DECONTAMINATION_NOTES = {
    "empty": "has no reads",
    "no-control": "left as it was: its batch has no control",
    "no-usable-control": "left as it was: no control of its batch holds enough reads of its own",
    "mostly-contamination": "over half was removed, and contaminants that no control shows remain",
    "too-few-reads": f"not used: under {MIN_BLANK_READS} reads, after those that leaked into it",
    "no-sample": "not used: no sample is in its batch",
}
