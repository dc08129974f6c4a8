"""Toolkits look for updates and ask clouds where they run, so their tests get no network."""

from pathlib import Path

import pytest


def routes(table):
    path = Path("/proc/self/net", table)
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def import_offline(name):
    """The module `name`, or a skip unless loopback is the only network."""
    if routes("route")[1:] or any(route[-1] != "lo" for route in routes("ipv6_route")):
        pytest.skip(f"{name} runs only under scripts/offline.sh", allow_module_level=True)
    return pytest.importorskip(name)
