"""Where the server listens, and the links that lead to it."""

import errno
import re
import socket
from ipaddress import IPv4Address, IPv4Network

import ifaddr

from sidecue_backend.errors import UsageError
from sidecue_bridge.protocol import LIMITS

# Likeliest first: home routers hand out the first range, and containers take the last.
HOME_RANGES = [IPv4Network(cidr) for cidr in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")]
VIRTUAL_ADAPTERS = ("br-", "bridge", "docker", "tun", "utun", "vbox", "virbr", "vmnet", "wg")
# Windows describes an adapter, as in "Hyper-V Virtual Ethernet Adapter" or "WireGuard Tunnel".
VIRTUAL_WORDS = re.compile(r"virtual|vethernet|vmware|vpn|tunnel|\btap\b|wintun|zerotier|wsl", re.I)
WILDCARDS = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}  # and where each is reached


def home_address(given: str = "") -> str:
    """The one given, or the private address that is likeliest to be on the home network."""
    if given := given.strip().strip("[]"):
        if given in WILDCARDS:
            raise UsageError(f"--lan takes the address that a phone would type, not {given}.")
        return given
    found = [
        (_is_virtual(adapter.nice_name), rank, address.ip)
        for adapter in ifaddr.get_adapters()
        for address in adapter.ips
        for rank, network in enumerate(HOME_RANGES)
        if isinstance(address.ip, str) and IPv4Address(address.ip) in network
    ]
    if not found:
        raise UsageError("This computer is on no home network. Join one, or give --lan ADDRESS.")
    return min(found)[-1]


def _is_virtual(name: str) -> bool:
    return name.startswith(VIRTUAL_ADAPTERS) or bool(VIRTUAL_WORDS.search(name))


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: the name cannot be encoded
        number = getattr(error, "errno", None)
        if number == errno.EADDRINUSE:
            cause = "It is in use, perhaps by another Sidecue. Stop that, or give another --port"
        elif number == errno.EACCES:
            cause = "That is not allowed. Give a --port above 1023"
        else:
            cause = "Give one of this computer's addresses, with no http:// and no port"
        raise UsageError(f"Cannot listen on {host} port {port}. {cause}.") from error
    # Closing a socket waits for its last bytes to go, which a client that never reads prevents.
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # each connection inherits it
        milliseconds = round(2000 * LIMITS.unread_seconds)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
    return listener


def origin(scheme: str, host: str, listener: socket.socket) -> str:
    host = WILDCARDS.get(host, host)
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def pairing_link(origin: str, code: str, sha256: str | None = None) -> str:
    """The code is in the fragment, which a browser sends to nobody."""
    return f"{origin}/#pair={code}" + (f"&sha256={sha256}" if sha256 else "")
