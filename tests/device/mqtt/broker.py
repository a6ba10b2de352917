"""A mosquitto on loopback, with TLS and a login, and a client that stands for Home Assistant."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from jinja2 import Template
from paho.mqtt.client import CallbackAPIVersion, Client

HOST, USER, PASSWORD = "127.0.0.1", "door", "pässword"


def until(condition):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return result


def certify(path, address=HOST):
    """Writes a self-signed certificate, and its key beside it."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=broker")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    path.write_bytes(certificate.public_bytes(pem))
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.with_suffix(".key").write_bytes(secret)
    return path


class Broker:
    def __init__(self, folder):
        self._program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        if not self._program:
            pytest.skip("needs Debian's mosquitto")
        with socket.create_server((HOST, 0)) as one, socket.create_server((HOST, 0)) as other:
            self.tls_port, self.plain_port = one.getsockname()[1], other.getsockname()[1]
        self.certificate = certify(folder / "broker.pem")
        passwords = folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, USER, PASSWORD], check=True)
        self._settings, self._log = folder / "mosquitto.conf", folder / "mosquitto.log"
        self._settings.write_text(
            f"user {getpass.getuser()}\npassword_file {passwords}\n"
            f"listener {self.plain_port} {HOST}\nlistener {self.tls_port} {HOST}\n"
            f"certfile {self.certificate}\nkeyfile {self.certificate.with_suffix('.key')}\n"
        )
        self.process = None

    def start(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen([self._program, "-c", self._settings], stderr=log)
        until(lambda: " running\n" in self._log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self._log.read_text()

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGKILL)
            self.process.wait()


class Home:
    """Knows the reader only through its discovery documents."""

    def __init__(self, broker):
        self.messages = []
        self.client = Client(CallbackAPIVersion.VERSION2)
        self.client.username_pw_set(USER, PASSWORD)
        self.client.on_message = lambda _, __, it: self.messages.append((it.topic, it.payload))
        self.client.on_subscribe = lambda *_: self.messages.append(("subscribed", b""))
        self.client.on_connect = lambda client, *_: client.subscribe("#")
        self.client.connect(HOST, broker.plain_port)
        self.client.loop_start()
        until(lambda: self.messages)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()

    def latest(self, topic):
        return dict(list(self.messages)).get(topic, b"").decode()

    def entity(self, component, key):
        return json.loads(self.latest(f"homeassistant/{component}/front_door/{key}/config") or "{}")

    def state(self, key, component="binary_sensor"):
        entity = self.entity(component, key)
        if not entity or self.latest(entity["availability_topic"]) != "online":
            return "unavailable"
        document = json.loads(self.latest(entity["state_topic"]))
        return Template(entity["value_template"]).render(value_json=document)

    def events(self):
        wanted = self.entity("event", "entry")["state_topic"]
        return [json.loads(payload) for topic, payload in list(self.messages) if topic == wanted]

    def command(self, value, ahead_s=0):
        template = Template(self.entity("lock", "lock")["command_template"])
        return template.render(value=value, now=lambda: datetime.now() + timedelta(seconds=ahead_s))

    def send(self, payload, **options):
        self.client.publish(
            "palmlatch/front_door/command", payload, 1, **options
        ).wait_for_publish()
