import numpy as np
import pytest
from scipy.special import expit, softmax

from device.recognition.veins import normalise_contrast


@pytest.mark.parametrize(("row", "column"), [(0, 0), (1, 99), (99, 40), (50, 51)])
def test_a_pixels_probability_is_the_softmax_of_its_mirrored_patch(
    random_network, rois, row, column
):
    network = random_network(25, 7, 5, 2)
    around = [99 - np.abs(99 - np.abs(np.arange(at - 2, at + 3))) for at in (row, column)]
    values = normalise_contrast(rois[0])[np.ix_(*around)].ravel()
    *hidden, last = network.layers
    for weights, bias in hidden:
        values = expit(values @ weights + bias)
    expected = softmax(values @ last.weights + last.bias)[1]
    assert network.segment(rois[0])[row, column] == pytest.approx(expected, abs=1e-5)
    assert network.shape == "25-7-5-2"
