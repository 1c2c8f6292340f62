# @package hydra.sweeper.params
model.learning_rate: tag(log, interval(0.0005, 0.02))
model.hidden: choice(100, 200, 400)
model.dropout: interval(0, 0.6)
