# @package hydra.sweeper.params
model.learning_rate: tag(log, interval(0.0005, 0.02))
model.hidden: choice(200, 300, 600)
model.width: choice(100, 200, 300)
