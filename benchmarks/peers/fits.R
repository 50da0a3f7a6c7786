# Time one of R's fits on a loaded table: Rscript fits.R FIT FILE RUNS OPTIONS
arguments <- commandArgs(trailingOnly = TRUE)
frame <- data.frame(lapply(read.csv(arguments[2]), as.numeric))
settings <- jsonlite::fromJSON(arguments[4])
both <- as.matrix(frame)
x <- both[, -1]
y <- frame$y

# `fit` is timed, and `value` reads its result afterwards.
peers <- list(
  bms = list(
    package = "BMS",
    fit = function() do.call(BMS::bms, c(
      list(both, g = "BRIC", mprior = "uniform", nmodel = 100, user.int = FALSE, g.stats = FALSE), settings
    )),
    value = function(model) unname(coef(model, order.by.pip = FALSE)[, "PIP"])
  ),
  cv.glmnet = list(
    package = "glmnet",
    fit = function() glmnet::cv.glmnet(x, y, nfolds = 10, alpha = if (is.null(settings$alpha)) 1 else settings$alpha),
    value = function(model) model$lambda.min
  ),
  regsubsets = list(
    package = "leaps",
    fit = function() leaps::regsubsets(x, y, nvmax = ncol(x), method = "exhaustive", really.big = TRUE),
    value = function(model) summary(model)$rss
  ),
  step = list(
    package = "stats",
    fit = function() step(
      if (settings$direction == "forward") lm(y ~ 1, frame) else lm(y ~ ., frame),
      scope = reformulate(colnames(x)), direction = settings$direction, k = log(nrow(x)), trace = 0
    ),
    value = function(model) I(labels(terms(model)))
  )
)

peer <- peers[[arguments[1]]]
invisible(loadNamespace(peer$package))
runs <- lapply(seq_len(as.integer(arguments[3])), function(seed) {
  set.seed(seed)
  start <- Sys.time()
  model <- peer$fit()
  list(seconds = as.numeric(Sys.time() - start, units = "secs"), value = peer$value(model))
})
version <- paste(peer$package, packageVersion(peer$package))
cat(jsonlite::toJSON(list(version = version, runs = runs), auto_unbox = TRUE, digits = NA))
