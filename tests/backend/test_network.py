import socket
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from hashlib import sha256
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from sidecue_backend.cli import welcome
from sidecue_backend.errors import UsageError
from sidecue_backend.server import network, tls


def handshake(certificate, host):
    """The fingerprint that a strict client sees, which trusts the authority alone."""
    server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    server.load_cert_chain(certificate.chain, certificate.key)
    client = ssl.create_default_context(cafile=certificate.authority)
    client.verify_flags |= ssl.VERIFY_X509_STRICT
    near, far = socket.socketpair()
    with ThreadPoolExecutor() as pool:
        served = pool.submit(server.wrap_socket, far, server_side=True)
        with client.wrap_socket(near, server_hostname=host) as secure, served.result():
            return sha256(secure.getpeercert(binary_form=True)).hexdigest()


@pytest.mark.parametrize("host", ["192.168.1.20", "fd00::20", "küche.local"])
def test_a_certificate_is_good_for_its_address_alone(home, host):
    certificate = tls.certificate_for(home, host)
    assert handshake(certificate, host) == certificate.sha256
    with pytest.raises(ssl.SSLCertVerificationError):
        handshake(certificate, "192.168.1.21")
    if sys.platform != "win32":
        assert certificate.key.stat().st_mode & 0o077 == 0


def test_a_certificate_is_kept_until_it_is_damaged_or_old(home, monkeypatch):
    first = tls.certificate_for(home, "10.0.0.2")
    assert tls.certificate_for(home, "10.0.0.2") == first
    first.key.write_text("")
    mended = tls.certificate_for(home, "10.0.0.2")
    assert handshake(mended, "10.0.0.2") != first.sha256
    monkeypatch.setattr(tls, "RENEWAL", tls.LIFETIME + timedelta(days=1))
    assert tls.certificate_for(home, "10.0.0.2") != mended


def test_the_home_address_is_no_container_s_or_tunnel_s(monkeypatch):
    def among(**addresses):
        adapters = [
            SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)])
            for name, ip in addresses.items()
        ]
        monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters)
        return network.home_address()

    assert among(lo="127.0.0.1", virbr0="192.168.122.1", wlan0="10.0.0.7") == "10.0.0.7"
    assert among(eth0="172.20.0.2", en0="192.168.1.20", en1=("fe80::1", 0, 4)) == "192.168.1.20"
    for virtual in (
        "Hyper-V Virtual Ethernet Adapter",
        "VirtualBox Host-Only Ethernet Adapter",
        "VMware Virtual Ethernet Adapter for VMnet8",
        "TAP-Windows Adapter V9",
        "WireGuard Tunnel",
    ):
        on_windows = {virtual: "192.168.56.1", "Intel(R) Wi-Fi 6 AX201 160MHz": "10.0.0.7"}
        assert among(**on_windows) == "10.0.0.7"
    with pytest.raises(UsageError, match="no home network"):
        among(lo="127.0.0.1", eth0="203.0.113.5")


def test_the_printed_code_scans_as_its_link():
    link = network.pairing_link("https://192.168.1.20:8765", "c" * 32, "0f" * 32)
    lines = [line[2:] for line in welcome.qr_code(link).splitlines()]
    light = [[cell in lit for cell in line] for line in lines for lit in ("█▀", "█▄")]
    picture = np.kron(light, np.full((8, 8), 255)).astype(np.uint8)
    assert cv2.QRCodeDetector().detectAndDecode(picture)[0] == link
    assert len(lines[0]) <= 78
