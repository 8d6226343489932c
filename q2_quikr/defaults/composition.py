"""Defaults and limits of training and reconstruction."""

K = 6
MAX_K = 8
MAX_MATRIX_ENTRIES = 1_000_000_000
METHODS = ("clustered", "whole-sample")
METHOD = METHODS[0]
REGULARIZATION = 10_000.0
REGULARIZATION_RANGE = (1.0, 1e8)
FIT_WINDOW = True
MIN_SIMILARITY = 0.2
CONFIDENCE = 0.5
# A read further than this from every reference is counted as novel.
NOVEL_IDENTITY = 0.97
MIN_READ_LENGTH = 32
# `Candidates` lists so many names, and counts the rest.
LISTED_CANDIDATES = 5

# The first is the default.
POOLINGS = ("independent", "study")
