import shutil

import pytest

from tests.commands import topicstrata
from tests.reviews import reviews

QUICK = "--topics", "2,6", "--epochs", "30"
COLUMNS = "--label-column", "label", "--label-column", "rating", "--date-column", "date"


@pytest.fixture(scope="package")
def fitted_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviews")
    rows = reviews().rename(columns={"text": "review"})
    rows.loc[3, "review"] = "?"
    rows.loc[4, "review"] = '=HYPERLINK("x") ' + rows["review"][4]
    rows.to_csv(folder / "reviews.csv", index=False)
    topicstrata("fit", folder / "reviews.csv", "--out", folder / "run", *COLUMNS, *QUICK)
    return folder


@pytest.fixture
def run(fitted_once, tmp_path):
    """A copy, whose input is still the original's."""
    return shutil.copytree(fitted_once / "run", tmp_path / "run")


@pytest.fixture
def source(fitted_once):
    return fitted_once / "reviews.csv"
