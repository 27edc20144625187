import shutil

import pytest

from citewatch.warehouse.store import Store
from tests.support.published import add_two_nights


@pytest.fixture(scope="session")
def two_nights_to_read(tmp_path_factory):
    return add_two_nights(Store(tmp_path_factory.mktemp("two-nights")))


@pytest.fixture
def two_nights(two_nights_to_read, tmp_path):
    return Store(shutil.copytree(two_nights_to_read.folder.location, tmp_path / "store"))
