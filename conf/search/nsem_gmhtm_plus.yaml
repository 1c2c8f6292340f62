# @package hydra.sweeper.params
model.learning_rate: tag(log, interval(0.01, 0.1))
model.coherence: interval(1, 8)
model.word_dropout: interval(0.2, 0.8)
model.damping: interval(0, 0.5)
