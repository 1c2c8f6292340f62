# @package hydra.sweeper.params
model.learning_rate: tag(log, interval(0.0005, 0.02))
model.hidden: choice(200, 400, 800)
model.weight_decay: tag(log, interval(1e-7, 1e-4))
