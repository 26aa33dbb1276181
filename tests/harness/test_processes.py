import socket
import sys

import pytest

from tests.harness.processes import LOOPBACK, reserved_port, running, wait_for


@pytest.mark.skipif(sys.platform != "linux", reason="relies on how Linux gives out ports")
def test_a_reserved_port_is_not_given_out_again():
    reserved = {reserved_port() for _ in range(20)}
    for _ in range(10_000):
        with socket.create_server((LOOPBACK, 0)) as other:
            assert other.getsockname()[1] not in reserved


def test_a_server_that_ends_at_once_shows_its_log(tmp_path):
    with (
        pytest.raises(AssertionError, match="sh has ended: no room"),
        running(["/bin/sh", "-c", "echo no room"], tmp_path, reserved_port()),
    ):
        pass


def test_a_server_that_ends_after_it_listened_shows_its_log(tmp_path):
    port = reserved_port()
    script = f"import socket; s = socket.create_server(('{LOOPBACK}', {port})); s.accept(); print('no store')"
    with (
        running([sys.executable, "-c", script], tmp_path, port) as assert_alive,
        pytest.raises(AssertionError, match="has ended: no store"),
    ):
        wait_for(assert_alive, "its end")
