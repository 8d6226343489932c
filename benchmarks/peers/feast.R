# Print FEAST's shares, a line for each sink, the Unknown last. Arguments: the folder of its source,
# then CSV files of counts whose first row is a sink and whose other rows are its sources.
arguments <- commandArgs(trailingOnly = TRUE)
for (file in list.files(file.path(arguments[1], "R"), full.names = TRUE)) source(file)
# Its one compiled function multiplies cell by cell, in floating point.
schur <- function(a, b) a * (b / 1)
for (file in arguments[-1]) {
  set.seed(1)
  counts <- as.matrix(read.csv(file, header = FALSE))
  rownames(counts) <- paste0("s", seq_len(nrow(counts)))
  roles <- c("Sink", rep("Source", nrow(counts) - 1))
  metadata <- data.frame(Env = "e", SourceSink = roles, id = 1, row.names = rownames(counts))
  capture.output(
    found <- FEAST(counts, metadata, different_sources_flag = 1, dir_path = tempdir(), outfile = "x")
  )
  cat(unlist(found[seq_len(nrow(counts))]), "\n")
}
