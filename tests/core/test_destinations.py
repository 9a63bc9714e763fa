"""The guard is tested as a function: nothing here connects, and no name reaches a real resolver."""

import socket
from unittest import mock

import pytest

from craftlab import PublicDestinationError, require_private


def resolving(*addresses):
    return mock.patch("socket.getaddrinfo", return_value=[(0, 0, 0, "", (ip, 0)) for ip in addresses])


@pytest.mark.parametrize(
    ("written", "checked"),
    [
        ("127.0.0.1", "127.0.0.1:25565"),
        (" 10.1.2.3:1 ", "10.1.2.3:1"),
        ("172.31.255.255:65535", "172.31.255.255:65535"),
        ("192.168.0.9", "192.168.0.9:25565"),
        ("100.64.0.1", "100.64.0.1:25565"),
        ("::1", "[::1]:25565"),
        ("[fd00::5]:7", "[fd00::5]:7"),
        ("[::ffff:10.0.0.1]:7", "10.0.0.1:7"),
    ],
)
def test_private_addresses_pass(written, checked):
    address = require_private(written)
    assert address == checked
    assert checked in (f"{address.host}:{address.port}", f"[{address.host}]:{address.port}")


@pytest.mark.parametrize(
    "written",
    [
        *("203.0.113.1", "172.32.0.1", "100.128.0.1", "169.254.1.1", "224.0.0.1", "0.0.0.0", "198.18.0.1", "::"),
        *("fe80::1", "ff02::1", "2001:db8::1", "::ffff:203.0.113.1", "[fd00::1%eth0]:1", "010.0.0.1", "2130706433"),
        *("0x7f.1", "127.1", "", "127.0.0.1:", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:٣", "a b", "x" * 9999),
        *("http://127.0.0.1", "127.0.0.1@example"),
    ],
    ids=lambda written: written[:30],
)
def test_everything_else_is_refused(written):
    with resolving("127.0.0.1"), pytest.raises(PublicDestinationError):
        require_private(written)


def test_a_name_becomes_the_checked_literal():
    with resolving("fd00::2", "192.168.1.2"):
        assert require_private("den.lan:5") == "192.168.1.2:5"


def test_one_public_address_fails_a_name():
    with resolving("192.168.1.2", "203.0.113.1"), pytest.raises(PublicDestinationError, match=r"203\.0\.113\.1"):
        require_private("den.lan")


def test_an_unknown_name_is_refused():
    with (
        mock.patch("socket.getaddrinfo", side_effect=socket.gaierror(-2, "unknown")),
        pytest.raises(PublicDestinationError),
    ):
        require_private("den.lan")
