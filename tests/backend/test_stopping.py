import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

from fakes import fake_stages
from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from sidecue_backend.server.app import create_app, server_for
from sidecue_backend.server.tls import certificate_for
from sidecue_bridge.protocol import STREAM_PATH


def test_the_server_stops_cleanly_while_a_phone_is_halfway_through_closing(home, database):
    """Over TLS a closed socket lingers until the other side has closed too."""
    own = certificate_for(home, "127.0.0.1")
    app = create_app(fake_stages(), database, 1)
    server = server_for(app, ssl_certfile=own.chain, ssl_keyfile=own.key)
    trust = ssl.create_default_context(cafile=own.authority)
    phone = ClientProtocol(parse_uri(f"wss://127.0.0.1{STREAM_PATH}"))

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        plain = socket.create_connection(listener.getsockname(), timeout=30)
        running = pool.submit(server.run, [listener])
        try:
            with trust.wrap_socket(plain, server_hostname="127.0.0.1") as link:
                phone.send_request(phone.connect())
                link.sendall(b"".join(phone.data_to_send()))
                while phone.state.name == "CONNECTING":
                    phone.receive_data(link.recv(4096))
                phone.send_close(1001)
                link.sendall(b"".join(phone.data_to_send()))
                while not phone.close_rcvd:
                    phone.receive_data(link.recv(4096))
                server.should_exit = True
                running.result(timeout=30)
        finally:
            server.should_exit = True

    assert server.lifespan.shutdown_event.is_set()
    assert not server.lifespan.shutdown_failed
