# WGCNA's own numbers on the bundled breast studies, for the tests and the benchmark.
#   Rscript benchmarks/modules_wgcna.R modules OUT.csv [SUBTYPE]
#   Rscript benchmarks/modules_wgcna.R NETWORK OUT.csv PERMUTATIONS
suppressMessages(library(WGCNA))
arguments <- commandArgs(trailingOnly = TRUE)
bundled <- function(name) {
  read.csv(file.path("data/bundle", name), row.names = 1, check.names = FALSE)
}
reference <- t(bundled("breast/rnaseq.csv.gz"))

if (arguments[1] == "modules") {
  sheet <- bundled("breast/rnaseq.samples.csv")
  if (length(arguments) > 2) reference <- reference[rownames(sheet)[sheet$condition == arguments[3]], ]
  found <- blockwiseModules(reference, power = 6, minModuleSize = 20, deepSplit = 3,
                            mergeCutHeight = 0.15, randomSeed = 1)
  write.csv(data.frame(gene = colnames(reference), module = found$colors), arguments[2],
            row.names = FALSE, quote = FALSE)
  quit()
}

studies <- list(reference = list(data = reference),
                test = list(data = t(bundled("breast/microarray.csv.gz"))))
colours <- list(reference = bundled("breast_modules/wgcna-modules.csv")$module)
# A small gold module, since we have no use for it.
time <- system.time(found <- modulePreservation(
  studies, colours, networkType = arguments[1], nPermutations = as.integer(arguments[3]),
  maxGoldModuleSize = 20, savePermutedStatistics = FALSE, verbose = 0
))
table <- cbind(found$preservation$observed[[1]][[2]], found$preservation$Z[[1]][[2]][, -1])
write.csv(signif(table, 7), arguments[2], quote = FALSE)
cat(time[["user.self"]] + time[["sys.self"]], "\n")
