from tests.device.service.conftest import household, reader, start, state  # noqa: F401
