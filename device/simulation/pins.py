"""gpiozero pins wired to the simulated rig."""

from gpiozero.pins.mock import MockFactory, MockPin

from device.simulation.rig import Rig


class RigPin(MockPin):  # type: ignore[misc]
    def _get_state(self) -> bool:
        wires = self.factory.rig.wires
        if self.function == "output":
            return wires.high[self._number]
        return not wires.grounded[self._number]

    def _set_state(self, value: float) -> None:
        self.factory.rig.drive(self._number, bool(value))


class RigFactory(MockFactory):  # type: ignore[misc]
    def __init__(self, rig: Rig) -> None:
        super().__init__(pin_class=RigPin)
        self.rig = rig
