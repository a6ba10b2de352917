"""Carries the reader's news to a broker, and with `allow_unlock` its commands back.

Nothing is queued in either direction: every connection starts clean, all is sent at QoS 0, and
what happens while the broker is away is only in the log.
"""

import json
import ssl
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from device.door.notices import Notice, Status
from device.errors import PalmlatchError
from device.mqtt import entities
from device.mqtt.freshness import Gate
from device.service.client import Reader
from device.service.following import follow
from device.settings import MqttSettings

SOURCE = "by MQTT"
KEEPALIVE_S = 20
RETRY_S = (1, 30)
LARGEST_PACKET_BYTES = 2048  # the broker drops larger ones for us


class Bridge:
    def __init__(self, state: Path, settings: MqttSettings, say: Callable[[str], None]) -> None:
        self._state, self._settings, self._say = state, settings, say
        self._topics = entities.Topics(settings.name)
        self._gate = Gate(time.time())
        self._status: Status | None = None
        self._retained: dict[str, str] = {}  # what this connection has published
        self._turn = threading.Lock()
        self._last_line = ""
        self._port = settings.port or (8883 if settings.tls else 1883)
        self._client = self._new_client()

    def run(self) -> None:
        """For ever. However the process ends, the broker's will marks the reader offline."""
        properties = Properties(PacketTypes.CONNECT)
        properties.MaximumPacketSize = LARGEST_PACKET_BYTES
        host = self._settings.host
        try:
            host.encode("idna")  # or the first look-up would end paho's thread
            self._client.connect_async(
                host, self._port, KEEPALIVE_S, clean_start=True, properties=properties
            )
        except ValueError:
            raise PalmlatchError(f"[mqtt] host is {host!r}; write a name or an address") from None
        self._client.loop_start()
        for news in follow(self._state, threading.Event()):
            if not isinstance(news, Notice):
                self._status = news
                self._publish_state()
            elif (event := entities.event_payload(news)) and self._client.is_connected():
                self._client.publish(self._topics.event, json.dumps(event))

    def _new_client(self) -> Client:
        settings = self._settings
        client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
        if settings.tls:
            authority = self._state / settings.ca_file if settings.ca_file else None
            try:
                client.tls_set_context(ssl.create_default_context(cafile=authority))
            except OSError as error:
                raise PalmlatchError(
                    f"[mqtt] ca_file: cannot use {authority} ({error.strerror}); "
                    "give the broker's authority as a PEM file"
                ) from error
        if settings.username:
            client.username_pw_set(settings.username, settings.password)
        client.will_set(self._topics.availability, "offline", retain=True)
        client.reconnect_delay_set(*RETRY_S)
        client.on_connect = self._connected
        client.on_connect_fail = self._unreachable
        client.on_disconnect = self._disconnected
        client.on_message = self._commanded
        return client

    def _connected(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        if reason.is_failure:
            self._report(f"refused ({reason}); check [mqtt] username and password")
            return
        if self._settings.allow_unlock:
            # Otherwise a broker clears the retain flag for those already subscribed.
            options = SubscribeOptions(qos=0, retainAsPublished=True)
            client.subscribe(self._topics.command, options=options)
        with self._turn:
            self._retained.clear()
        self._publish_state()
        self._report("connected")

    def _unreachable(self, *_: Any) -> None:
        # paho calls this while it handles the error, and passes none.
        self._report(f"{sys.exception()}; check [mqtt] host, port, tls and ca_file")

    def _disconnected(self, *_: Any) -> None:
        if ": refused (" not in self._last_line:
            self._report("the connection was closed; if it stays so, check [mqtt] port and tls")

    def _commanded(self, _: Client, __: Any, message: MQTTMessage) -> None:
        try:
            command = self._gate.admit(bytes(message.payload), message.retain, time.time())
            with Reader(self._state) as reader:
                (reader.unlock if command == "UNLOCK" else reader.relock)(SOURCE)
        except PalmlatchError as error:
            self._report(f"a command was ignored: {error}")
        else:
            self._last_line = ""

    def _publish_state(self) -> None:
        with self._turn:
            if not self._client.is_connected():
                return
            payloads = {}
            if status := self._status:
                announced = entities.discovery(self._settings, status.door_open is not None)
                documents = announced | {self._topics.state: entities.state_payload(status)}
                payloads = {topic: json.dumps(it) if it else "" for topic, it in documents.items()}
            payloads[self._topics.availability] = "online" if status else "offline"
            for topic, payload in payloads.items():
                if self._retained.get(topic) != payload:
                    self._retained[topic] = payload
                    self._client.publish(topic, payload, retain=True)

    def _report(self, news: str) -> None:
        """Once, however many retries end the same way."""
        line = f"{self._settings.host}:{self._port}: {news}"
        if line != self._last_line:
            self._last_line = line
            self._say(line)
