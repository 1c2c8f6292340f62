# @package hydra.sweeper.params
model.learning_rate: tag(log, interval(0.0005, 0.02))
model.hidden: choice(150, 300, 600)
