"""The errors that a user can act on. Commands print them without a traceback."""


class TopicstrataError(Exception):
    """Its message names the cause and the remedy."""


class InputError(TopicstrataError, ValueError):
    """The data, a file or a setting cannot be used as it is."""


class TrainingError(TopicstrataError, ArithmeticError):
    """Training reached a value that is not finite."""
