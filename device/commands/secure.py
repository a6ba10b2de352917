from contextlib import closing

import click

from device.commands.options import state_dir, state_option


@click.command()
@state_option
def secure() -> None:
    """Drive every output low: locked, dark and quiet.

    A killed process leaves its pins as they were, so systemd runs this whenever the service ends.

    \b
    Example:
      palmlatch secure
    """
    from device.hardware.pins import header_factory, secure_outputs
    from device.service.systemd import noted_pins
    from device.settings_file import load_settings

    pins = noted_pins() or load_settings(state_dir()).pins
    with closing(header_factory()) as factory:
        secure_outputs(vars(pins), factory)
