"""Between the command line and a config: what Hydra would misread, and what is left out."""

import os
import re
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from topicstrata.errors import InputError

PATH_KEYS = ".path", "reference", "themes"


def resolved(config: DictConfig) -> Any:
    try:
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise InputError(f"This run needs a value for {error.full_key}.") from None


def quoted(argument: str) -> str:
    """Quote sizes, which it reads as numbers, and odd file names, which it reads as its syntax.

    >>> print(quoted("topics=50,8_32_128"))
    topics='50','8_32_128'
    """
    key, _, value = argument.partition("=")
    if key == "topics" and re.fullmatch(r"[\w,]+", value):
        return "topics=" + ",".join(f"'{name}'" for name in value.split(","))
    is_path = key.endswith(PATH_KEYS) and os.path.exists(value)  # noqa: PTH110
    return f"{key}={quote(value)}" if is_path else argument


def quote(text: str) -> str:
    """With its own quotes, and the backslashes before them, escaped."""
    return QuotedString(text, Quote.single).with_quotes()
