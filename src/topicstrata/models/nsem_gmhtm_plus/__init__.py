"""NSEM-GMHTM+, the default model."""

from typing import Any

from topicstrata.models.nsem_gmhtm_plus.fitted import FittedPlus

FITTED = FittedPlus


def __getattr__(name: str) -> Any:
    # Imported on first use, so that applying a model does not wait for Lightning.
    if name == "MODEL":
        from topicstrata.models.nsem_gmhtm_plus.model import NsemGmhtmPlus

        return NsemGmhtmPlus
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
