# DADA2's tutorial on primer-free reads. Arguments: the output file, the two lengths to truncate
# to, 1 to pool the samples or else 0, and then each sample's one or two files.
# Prints the CPU seconds, without R's start.
suppressMessages(library(dada2))
arguments <- commandArgs(TRUE)
lengths <- as.integer(arguments[2:3])
mates <- if (lengths[2] > 0) 2 else 1
files <- matrix(arguments[-(1:4)], nrow = mates)
filtered <- matrix(file.path(tempdir(), paste0(seq_along(files), ".fastq.gz")), nrow = mates)
started <- proc.time()

if (mates == 2) {
  filterAndTrim(files[1, ], filtered[1, ], files[2, ], filtered[2, ], truncLen = lengths, maxEE = 2)
} else {
  filterAndTrim(files[1, ], filtered[1, ], maxEE = 2, minQ = 3)
}
denoised <- lapply(seq_len(mates), function(mate) {
  estimator <- if (mates == 2) loessErrfun else PacBioErrfun
  errors <- learnErrors(filtered[mate, ], errorEstimationFunction = estimator, BAND_SIZE = 32 / mates)
  dada(filtered[mate, ], errors, pool = arguments[4] == "1", verbose = 0, BAND_SIZE = 32 / mates)
})
merged <- if (mates == 2) {
  mergePairs(denoised[[1]], filtered[1, ], denoised[[2]], filtered[2, ])
} else {
  denoised[[1]]
}
table <- removeBimeraDenovo(makeSequenceTable(merged))

spent <- proc.time() - started
write.csv(table, arguments[1], row.names = FALSE)
cat("\n", spent[["user.self"]] + spent[["sys.self"]])
