# @package hydra.sweeper.params
model.learning_rate: tag(log, interval(0.0005, 0.02))
model.hidden: choice(128, 256, 512)
