from contextlib import suppress
from importlib.util import find_spec

import click

from device.commands.options import state_dir, state_option
from device.commands.reader import say, warn
from device.errors import PalmlatchError
from device.settings_file import SETTINGS_FILE, load_settings


@click.command()
@state_option
def mqtt() -> None:
    """Report the door to Home Assistant over MQTT. On an installed reader, systemd does this.

    It is a process of its own, so no broker can slow the door. See [mqtt] in the settings.

    \b
    Example:
      palmlatch mqtt
    """
    state = state_dir()
    settings = load_settings(state).mqtt
    if not settings.enabled:
        say(f"MQTT is off. Set `enabled = true` under [mqtt] in {state / SETTINGS_FILE}.")
        return
    if not find_spec("paho"):
        raise PalmlatchError("MQTT needs an extra package: pip install 'paho-mqtt>=2.1'")
    from device.mqtt.bridge import Bridge

    if settings.allow_unlock and not (settings.tls and settings.username):
        warn("allow_unlock is on without TLS and a login: others on the network may open the door")
    with suppress(KeyboardInterrupt):
        Bridge(state, settings, say).run()
