# Print decontam's prevalence score for each feature. Argument: a CSV of counts with a row per
# sample, whose first column is 1 for a control.
table <- as.matrix(read.csv(commandArgs(trailingOnly = TRUE)[1]))
found <- decontam::isContaminant(table[, -1], neg = table[, 1] == 1, method = "prevalence")
cat(ifelse(is.na(found$p), 1, found$p), sep = "\n")
