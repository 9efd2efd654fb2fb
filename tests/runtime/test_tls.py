import datetime
import ipaddress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from litbrief.errors import Unauthenticated, Unavailable
from litbrief.runtime.channel import Channel
from litbrief.runtime.identity import LOCAL_USER, Vouchers, acting_as
from litbrief.runtime.tls import Tls
from litbrief.serving import run_services
from litbrief.v1.intake_pb2 import ReadQuestionRequest
from litbrief.v1.intake_pb2_grpc import IntakeServiceStub

SECRET = "a-service-secret-that-only-tests-use"


def write_certificate(folder):
    """A new self-signed one for this machine, which is its own authority."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    here = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    hour = datetime.timedelta(hours=1)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - hour, now + hour
    )
    builder = builder.add_extension(here, False).add_extension(x509.BasicConstraints(True, 0), True)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    folder.mkdir(exist_ok=True)
    (folder / "cert").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    (folder / "key").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    return Tls(folder / "cert", folder / "key", folder / "cert")


def channel_to(address, tls, secret=SECRET):
    return Channel(address, peer="intake", credentials=Vouchers(secret).issue, tls=tls, tries=1)


async def call(channel):
    with acting_as(LOCAL_USER):
        request = ReadQuestionRequest(question="Why?")
        return (await IntakeServiceStub(channel).ReadQuestion(request)).query


@pytest.fixture
def tls(tmp_path):
    return write_certificate(tmp_path / "site")


@pytest.fixture
async def address(tmp_path, tls):
    settings = {"home": tmp_path, "port": 0, "service_secret": SECRET, "shutdown_seconds": 0}
    settings |= {"tls_cert": tls.cert, "tls_key": tls.key, "tls_ca": tls.ca, "tls_mutual": True}
    async with run_services(["intake"], settings, one_off=False) as host:
        yield host.addresses["intake"]


async def test_mutual_tls_admits_only_the_sites_certificates(address, tls, tmp_path):
    assert await call(channel_to(address, tls)) == "Why?"
    stranger = write_certificate(tmp_path / "stranger")
    for wrong in (None, Tls(ca=tls.ca), Tls(stranger.cert, stranger.key, tls.ca)):
        with pytest.raises(Unavailable):
            await call(channel_to(address, wrong))


async def test_a_certificate_is_not_enough_without_the_gateways_voucher(address, tls):
    with pytest.raises(Unauthenticated):
        await call(channel_to(address, tls, secret="another"))


async def test_both_sides_take_up_a_rotated_certificate(address, tls, tmp_path):
    channel = channel_to(address, tls)
    await call(channel)
    (tmp_path / "old").write_bytes(tls.cert.read_bytes())
    write_certificate(tls.cert.parent)
    assert await call(channel) == "Why?"
    with pytest.raises(Unavailable):
        await call(channel_to(address, Tls(tls.cert, tls.key, tmp_path / "old")))
