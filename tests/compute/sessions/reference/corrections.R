# Writes corrections.csv: simulated values, and what sva and limma make of them.
library(sva)
library(limma)
set.seed(1)
batch <- factor(rep(1:3, c(5, 6, 7)))
sample <- factor(c(1:5, 1:6, 1:7))
noise <- t(matrix(rnorm(18 * 20), 18) * c(0.5, 1, 2)[batch])
whole <- round(rnorm(20, 8) + matrix(rnorm(20 * 3), 20)[, batch] + noise, 2)
whole[3, batch == 2] <- 5
gappy <- replace(whole, sample.int(18 * 20, 15), NA)
tables <- list(
  whole = whole,
  gappy = gappy,
  whole_combat = ComBat(whole, batch),
  gappy_combat = ComBat(gappy, batch),
  single_combat = cbind(ComBat(whole[, 1:12], droplevels(batch[1:12])), matrix(NA, 20, 6)),
  gappy_shifts = removeBatchEffect(gappy, batch),
  paired_shifts = removeBatchEffect(gappy, batch, design = model.matrix(~sample)),
  gappy_quantile = normalizeQuantiles(gappy)
)
rows <- data.frame(table = rep(names(tables), each = 20), round(unname(do.call(rbind, tables)), 6))
write.csv(rows, "corrections.csv", row.names = FALSE, quote = FALSE)
