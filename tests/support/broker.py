"""A real mosquitto on loopback, and a client that listens to everything on it."""

import datetime
import getpass
import json
import socket
import subprocess
import threading

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from paho.mqtt.client import CallbackAPIVersion, Client

from support import program
from support.ports import free_ports
from support.waiting import PATIENCE_S, eventually

USER, PASSWORD = "door", "correct horse"


def self_signed(path, name="localhost"):
    """Write a certificate and its key to one PEM file."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, path.stem)])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, unencrypted = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, unencrypted)
    path.write_bytes(certificate.public_bytes(pem) + private)
    return path


class Broker:
    """Three listeners: open, TLS with a password, and TLS with a client certificate."""

    def __init__(self, folder):
        self.port, self.tls_port, self.certificate_port = free_ports(3)
        self.ca_file = self_signed(folder / "broker.pem")
        self.client_certificate = self_signed(folder / "client.pem")
        self.password_file = folder / "password"
        self.password_file.write_text(f"{PASSWORD}\n")
        users = folder / "users"
        subprocess.run([program("mosquitto_passwd"), "-b", "-c", users, USER, PASSWORD], check=True)
        tls = f"certfile {self.ca_file}\nkeyfile {self.ca_file}"
        self._config = folder / "mosquitto.conf"
        self._config.write_text(f"""user {getpass.getuser()}
log_dest none
per_listener_settings true
listener {self.tls_port} 127.0.0.1
password_file {users}
{tls}
listener {self.certificate_port} 127.0.0.1
cafile {self.client_certificate}
require_certificate true
use_identity_as_username true
{tls}
listener {self.port} 127.0.0.1
allow_anonymous true
""")
        self._listeners = []
        self.start()

    def start(self):
        self.process = subprocess.Popen([program("mosquitto"), "-c", self._config])
        eventually(self._answers)

    def stop(self):
        self.process.kill()
        self.process.wait()
        while self._listeners:
            self._listeners.pop().close()

    def listen(self):
        self._listeners.append(Listener(self.port))
        return self._listeners[-1]

    def _answers(self):
        assert self.process.poll() is None, "mosquitto didn't start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Listener:
    def __init__(self, port):
        self.messages = []
        subscribed = threading.Event()
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        client.on_message = lambda _, __, message: self.messages.append(message)
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", port)
        client.subscribe("#")
        client.loop_start()
        assert subscribed.wait(PATIENCE_S)

    def heard(self, topic):
        return [each.payload.decode() for each in list(self.messages) if each.topic == topic]

    def last(self, topic):
        return (self.heard(topic) or [None])[-1]

    def json(self, topic):
        return [json.loads(payload) for payload in self.heard(topic)]

    def publish(self, topic, payload, retain=False):
        self._client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(PATIENCE_S)

    def close(self):
        self._client.disconnect()
        threading.Thread(target=self._client.loop_stop, daemon=True).start()
