# @package hydra.sweeper.params
model.learning_rate: tag(log, interval(0.01, 0.2))
