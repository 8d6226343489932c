# Print the samples as SCRuB cleans them without wells, a sample after another. The arguments are
# those of decontam.R.
arguments <- commandArgs(trailingOnly = TRUE)
library(glmnet)
library(magrittr)
for (file in c("lsq_initializations.R", "main_functions.R")) source(file.path(arguments[1], "R", file))
table <- as.matrix(read.csv(arguments[3]))
control <- table[, 1] == 1
set.seed(1)
found <- SCRUB_no_spatial(table[!control, -(1:2)], table[control, -(1:2), drop = FALSE])
cat(t(found$decontaminated_samples), sep = "\n")
