# @package hydra.sweeper.params
model.eta: tag(log, interval(0.001, 0.5))
