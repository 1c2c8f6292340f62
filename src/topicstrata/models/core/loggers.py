"""A logger's failure never costs a fit."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lightning.fabric.loggers import Logger


class Forgiving(Logger):
    """Stands in for any Lightning logger, and turns its first error into a warning."""

    def __init__(self, logger: Logger) -> None:
        self.logger, self.has_failed = logger, False

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self.has_failed:
                warnings.warn(f"The logger failed, and the fit goes on: {error!r}", stacklevel=1)
            self.has_failed = True

    def log_metrics(self, metrics: dict[str, float], step: int | None = None) -> None:
        with self._attempt():
            self.logger.log_metrics(metrics, step)

    def log_hyperparams(self, *args: Any, **kwargs: Any) -> None:
        with self._attempt():
            self.logger.log_hyperparams(*args, **kwargs)

    def after_save_checkpoint(self, checkpoint_callback: Any) -> None:
        if hasattr(self.logger, "after_save_checkpoint"):  # Fabric's loggers lack it.
            with self._attempt():
                self.logger.after_save_checkpoint(checkpoint_callback)

    def save(self) -> None:
        with self._attempt():
            self.logger.save()

    def finalize(self, status: str) -> None:
        with self._attempt():
            self.logger.finalize(status)

    @property
    def experiment(self) -> Any:
        """Most loggers open their files or their connection here."""
        with self._attempt():
            return getattr(self.logger, "experiment", None)

    @property
    def name(self) -> str | None:
        return self.logger.name

    @property
    def version(self) -> int | str | None:
        return self.logger.version

    @property
    def save_dir(self) -> str | None:
        return getattr(self.logger, "save_dir", None)
