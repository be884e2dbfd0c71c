"""A certificate for the home network. A browser lends its microphone only to a page with one."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)
from cryptography.x509.oid import ExtendedKeyUsageOID

LIFETIME = timedelta(days=820)  # Apple refuses a certificate that lasts over 825 days
RENEWAL = timedelta(days=30)  # before the end
UNUSED = dict.fromkeys(
    "content_commitment key_encipherment data_encipherment key_agreement crl_sign encipher_only "
    "decipher_only".split(),
    False,
)


@dataclass(frozen=True)
class Certificate:
    chain: Path
    key: Path
    authority: Path  # what a client may be told to trust
    sha256: str  # of the server's own certificate, for a client that pins it


def certificate_for(home: Path, host: str) -> Certificate:
    """The one kept for this address, or a new one. It seldom changes: paired devices pin it."""
    folder = home.expanduser() / "tls" / quote(host, safe="")
    chain, key, authority = (folder / f"{name}.pem" for name in ("chain", "key", "authority"))
    if not (authority.exists() and _is_usable(chain, key)):
        for level in reversed([folder, *folder.parents[:2]]):
            level.mkdir(mode=0o700, parents=True, exist_ok=True)
        _issue(host, chain, key, authority)
    sha256 = x509.load_pem_x509_certificate(chain.read_bytes()).fingerprint(SHA256()).hex()
    return Certificate(chain, key, authority, sha256)


def _is_usable(chain: Path, key: Path) -> bool:
    with suppress(FileNotFoundError, ValueError):
        own = x509.load_pem_x509_certificate(chain.read_bytes())
        matches = own.public_key() == load_pem_private_key(key.read_bytes(), None).public_key()
        return matches and datetime.now(UTC) < own.not_valid_after_utc - RENEWAL
    return False


def _issue(host: str, chain: Path, key: Path, authority: Path) -> None:
    """The authority's key signs once and is never saved, so it can vouch for no other site."""
    signer, own = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer = _named(f"Sidecue authority {x509.random_serial_number() % 16**8:08x}")
    start = datetime.now(UTC) - timedelta(days=1)  # a phone's clock may be behind

    def draft(subject: x509.Name, public: ec.EllipticCurvePublicKey) -> x509.CertificateBuilder:
        is_authority = subject == issuer
        uses = x509.KeyUsage(
            digital_signature=not is_authority, key_cert_sign=is_authority, **UNUSED
        )
        signed_by = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key())
        return (
            x509.CertificateBuilder(
                issuer, subject, public, x509.random_serial_number(), start, start + LIFETIME
            )
            .add_extension(x509.BasicConstraints(is_authority, None), critical=True)
            .add_extension(uses, critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
            .add_extension(signed_by, critical=False)
        )

    root = draft(issuer, signer.public_key()).sign(signer, SHA256()).public_bytes(Encoding.PEM)
    leaf = (
        draft(_named("Sidecue"), own.public_key())
        .add_extension(x509.SubjectAlternativeName([_address(host)]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(signer, SHA256())
    )
    key.touch(mode=0o600)
    key.write_bytes(own.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    authority.write_bytes(root)
    chain.write_bytes(leaf.public_bytes(Encoding.PEM) + root)


def _named(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])


def _address(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())
