"""One linear SVM for each hand against the rest, solved by liblinear."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from device.recognition.arrays import Floats
from trainer.parallel import on_all_cores

COST = 1.0  # the default C of liblinear; 10 and 100 did no better


@dataclass(frozen=True)
class Svm:
    palms: NDArray[np.str_]
    weights: Floats  # palms × features
    offsets: Floats

    def margins(self, features: Floats) -> Floats:
        """Frames × palms. Above 0, that palm's SVM claims the frame."""
        return features @ self.weights.T + self.offsets


def fit_svm(features: Floats, palms: Sequence[str] | NDArray[np.str_]) -> Svm:
    names, numbers = np.unique(palms, return_inverse=True)
    sparse = csr_matrix(features, dtype=float)  # nine in ten are zero

    # liblinear would do the same for every palm in turn, on one core.
    def fit(number: int) -> Floats:
        svm = LinearSVC(C=COST, dual=True, tol=0.1, random_state=0).fit(sparse, numbers == number)
        return np.append(svm.coef_, svm.intercept_).astype(np.float32)

    planes = np.array(list(on_all_cores(fit, range(len(names)), "Fitting SVMs")))
    return Svm(names, planes[:, :-1], planes[:, -1])
