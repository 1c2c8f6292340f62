# @package hydra.sweeper.params
model.learning_rate: tag(log, interval(0.0005, 0.02))
model.hidden: choice(100, 300, 600)
model.components: choice(5, 10, 20)
