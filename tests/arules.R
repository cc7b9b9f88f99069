# Rules of arules' own Groceries, with their measures, as CSV. Also writes the baskets.
suppressMessages(library(arules))
data("Groceries")
folder <- commandArgs(trailingOnly = TRUE)[1]
joined <- function(sets) sapply(as(sets, "list"), paste, collapse = "|")
write <- function(frame, name) write.csv(frame, file.path(folder, name), row.names = FALSE)
write(data.frame(items = joined(Groceries)), "baskets.csv")

quiet <- list(verbose = FALSE)
search <- list(support = 49.5 / length(Groceries), maxlen = 30)
rules <- apriori(Groceries, c(search, confidence = 0), control = quiet)
measures <- c(
  "support", "confidence", "lift", "leverage", "conviction", "jaccard", "cosine", "certainty",
  "kulczynski", "imbalance", "oddsRatio", "chiSquared", "fishersExactTest"
)
write(
  data.frame(
    antecedent = joined(lhs(rules)), consequent = joined(rhs(rules)),
    interestMeasure(rules, measures, Groceries),
    redundant = is.redundant(rules)
  ),
  "rules.csv"
)

itemsets <- eclat(Groceries, search, control = quiet)
write(
  data.frame(
    items = joined(items(itemsets)),
    all_confidence = interestMeasure(itemsets, "allConfidence", Groceries),
    closed = is.closed(itemsets), maximal = is.maximal(itemsets), generators = is.generator(itemsets)
  ),
  "itemsets.csv"
)
