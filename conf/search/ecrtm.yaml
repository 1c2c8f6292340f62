# @package hydra.sweeper.params
model.learning_rate: tag(log, interval(0.0005, 0.02))
model.clustering: tag(log, interval(10, 500))
model.temperature: interval(0.1, 0.5)
