"""The MQTT bridge: state and events out, and, where it is enabled, the unlock command in."""

import logging
import ssl
import sys
import threading
import time
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from palmgate.errors import ConfigError
from palmgate_device.bridges.base import BaseBridge
from palmgate_device.bridges.mqtt.topics import EVENTS, Topics, event_message
from palmgate_device.bridges.mqtt.unlock import UnlockCommands
from palmgate_device.bridges.settings import MqttSettings, read_secret
from palmgate_device.door.view import Status
from palmgate_device.records.log import Entry

log = logging.getLogger(__name__)

KEEPALIVE_S = 10
RECONNECT_S = (1, 8)
ACTOR = "MQTT"


class MqttBridge(BaseBridge):
    """All is sent at QoS 0 in a clean session, so that nothing is kept to arrive late.

    An old "granted" could disarm an alarm. The log has what an outage made the broker miss.
    """

    name = "mqtt"
    is_output = True

    def __init__(self, settings: MqttSettings) -> None:
        password = read_secret(settings.password_file) if settings.password_file else None
        context = _tls(settings) if settings.tls else None
        pem_files = filter(None, (settings.ca_file, settings.certificate))
        super().__init__(settings, password, *(path.read_bytes() for path in pem_files))
        self._settings, self._topics = settings, Topics(settings)
        self._unlocks = UnlockCommands(time.time())
        self._mutex = threading.Lock()
        self._status: Status | None = None
        self._published: dict[str, str] = {}
        self._connected = False
        self._cause = "no answer"
        client = self._client = Client(
            CallbackAPIVersion.VERSION2,
            client_id=f"palmgate-{settings.id}",
            protocol=MQTTProtocolVersion.MQTTv5,
        )
        if context:
            client.tls_set_context(context)
        if settings.username:
            client.username_pw_set(settings.username, password)  # type: ignore[arg-type]
        client.will_set(self._topics.availability, "offline", qos=1, retain=True)
        client.reconnect_delay_set(*RECONNECT_S)
        client.suppress_exceptions = True
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_message = self._on_disconnect, self._on_message

    def on_status(self, status: Status) -> None:
        with self._mutex:
            self._status = status
            self._publish_changes()

    def on_event(self, entry: Entry) -> None:
        if self._connected and self._status and entry.event in EVENTS:
            self._client.publish(self._topics.event, event_message(entry, self._status.name))

    def _trouble(self) -> str:
        if self._connected:
            return ""
        broker = f"{self._settings.host}:{self._settings.broker_port}"
        return f"not connected to {broker} ({self._cause}); check the broker and [mqtt]"

    def _run(self) -> None:
        settings = self._settings
        self._client.connect_async(
            settings.host, settings.broker_port, KEEPALIVE_S, clean_start=True
        )
        self._client.loop_start()
        self._stopping.wait()
        self._client.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
        self._client.loop_stop()

    def _publish_changes(self) -> None:
        if self._connected and self._status:
            wanted = self._topics.retained(self._status)
            for topic, payload in wanted.items():
                if self._published.get(topic) != payload:
                    self._client.publish(topic, payload, retain=True)
            self._published = wanted

    def _on_connect(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        if reason.is_failure:
            self._cause = str(reason)
            return
        if self._settings.remote_unlock:
            self._unlocks.listening(time.time())
            # Otherwise the broker would take the retain flag off a command that it passes on live.
            options = SubscribeOptions(qos=0, retainAsPublished=True)
            client.subscribe(self._topics.unlock, options=options)
        with self._mutex:
            self._connected, self._published = True, {}
            self._publish_changes()

    def _on_connect_fail(self, *_: Any) -> None:
        self._cause = str(sys.exception())  # paho calls this while it handles the exception.

    def _on_disconnect(self, *_: Any) -> None:
        if self._connected:
            self._connected, self._cause = False, "the connection was lost"

    def _on_message(self, _: Client, __: Any, message: MQTTMessage) -> None:
        asked = self._settings.remote_unlock and message.topic == self._topics.unlock
        if not asked or self._stopping.is_set():
            return
        status = self._port.status()
        now = time.time() if status.clock_source else None
        refusal = self._unlocks.refusal(message.payload, message.retain or message.dup, now)
        if refusal := "the access panel owns the lock" if status.panel else refusal:
            log.warning("An MQTT unlock command was ignored: %s", refusal)
        else:
            self._port.unlock(ACTOR)


def _tls(settings: MqttSettings) -> ssl.SSLContext:
    path = settings.ca_file
    try:
        context = ssl.create_default_context(cafile=path)
        # Python 3.13 alone would refuse the usual home-made authority, which states no key usage.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if path := settings.certificate:
            context.load_cert_chain(path, password="")  # Never wait for a passphrase to be typed.
    except OSError as error:
        problem = "not a usable PEM file" if isinstance(error, ssl.SSLError) else error.strerror
        raise ConfigError(f"{path}: {problem}; check mqtt.ca_file and mqtt.certificate") from error
    return context
