# Print decontam's score for each feature. Arguments: its checkout, the method, and a CSV with a
# row per well: 1 for a control, the DNA concentration, and the counts.
arguments <- commandArgs(trailingOnly = TRUE)
source(file.path(arguments[1], "R", "decontam.R"))
table <- as.matrix(read.csv(arguments[3]))
control <- table[, 1] == 1
found <- if (arguments[2] == "prevalence") {
  isContaminant(table[, -(1:2)], neg = control, method = "prevalence")
} else {
  isContaminant(table[!control, -(1:2)], conc = table[!control, 2], method = "frequency")
}
cat(ifelse(is.na(found$p), 1, found$p), sep = "\n")
