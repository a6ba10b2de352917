"""Bundles, and ways to put them on a reader."""

import io

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from device.identification import Identifier
from device.recognition.calibration import REFERENCE
from device.shipping.bundle import pack_bundle, read_bundle
from device.shipping.installing import install_bundle
from tests.device.storage.readers import tamper

KEY = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
PUBLIC = KEY.public_key().public_bytes_raw()


def packed(model, version=1, key=KEY):
    return pack_bundle(model, version, key)


def install(store, model, version=1, report=lambda line: None, **options):
    return install_bundle(store, io.BytesIO(packed(model, version)), report, **options)


def activate(store, model, version=1):
    """Without a trial."""
    store.models.activate(read_bundle(io.BytesIO(packed(model, version)), {PUBLIC}), REFERENCE)


def quick_trial(store):
    """Stands in for `run_trial` where only what follows it matters: it caches, and passes."""

    def run_trial(state, candidate, report):
        Identifier(store, model=candidate)
        return REFERENCE

    return run_trial


def cached_models(store):
    rows = tamper(store.state, "SELECT DISTINCT recogniser_id FROM templates")
    return {recogniser_id.split("-")[0] for (recogniser_id,) in rows}
