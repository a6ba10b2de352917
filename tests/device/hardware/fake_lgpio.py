"""A stand-in for lgpio under the real gpiozero. Like the kernel, it never resets a pin."""

from pathlib import Path

Path(".lgd-nfy0").touch()  # as the real one does when imported

SET_PULL_NONE, SET_PULL_UP, SET_PULL_DOWN, BOTH_EDGES, RISING_EDGE, FALLING_EDGE = range(6)
IS_OUTPUT = 2

labels = {0: "gpio-brcmstb@107d508500", 4: "pinctrl-rp1"}
histories = {}  # by chip and pin: every level driven
outputs, grounded, busy = set(), set(), set()


class error(Exception):
    pass


def gpiochip_open(chip):
    return chip


def gpiochip_close(chip):
    pass


def gpio_get_chip_info(chip):
    return 0, 54, f"gpiochip{chip}", labels[chip]


def gpio_free(chip, pin):
    pass


def gpio_claim_input(chip, pin, flags=0):
    if pin in busy:
        raise error("GPIO busy")
    outputs.discard(pin)


def gpio_claim_output(chip, pin, level=0):
    outputs.add(pin)
    gpio_write(chip, pin, level)


def gpio_get_mode(chip, pin):
    return IS_OUTPUT * (pin in outputs)


def gpio_write(chip, pin, level):
    history = histories.setdefault((chip, pin), [])
    if history[-1:] != [level]:
        history.append(int(level))


def gpio_read(chip, pin):
    return pin not in grounded
