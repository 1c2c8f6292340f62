"""Hierarchical topic models."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from topicstrata.estimator import TopicModel

__all__ = ["TopicModel"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands which train nothing do not wait for torch.
    if name == "TopicModel":
        from topicstrata.estimator import TopicModel

        return TopicModel
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
