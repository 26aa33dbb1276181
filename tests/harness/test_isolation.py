import os

import pytest

from tests.harness.isolation import isolated
from tests.harness.processes import reserved_port

pytestmark = pytest.mark.real


def test_the_network_is_another_one():
    assert isolated(os.readlink, "/proc/self/ns/net") != os.readlink("/proc/self/ns/net")  # noqa: PTH115


def test_loopback_works_there():
    assert isolated(reserved_port) > 0
