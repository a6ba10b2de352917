import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.svm import LinearSVC

from trainer.wang import features
from trainer.wang.settings import Settings
from trainer.wang.svm import fit_svm


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_contrast_normalisation_is_equation_1(random):
    patches = np.vstack([random.integers(0, 256, (3, 16)), np.full(16, 9)]).astype(np.uint8)
    expected = [(patch - patch.mean()) / np.sqrt(patch.var() + 0.01) for patch in patches]
    assert features.normalise_patches(patches) == pytest.approx(np.array(expected), abs=1e-5)


def test_whitening_is_scikit_learns_pca_scaled_by_equation_2(random):
    patches = (random.normal(size=(500, 6)) @ random.normal(size=(6, 6))).astype(np.float32)
    patches -= patches.mean(axis=0)
    pca = PCA().fit(patches)
    expected = pca.transform(patches) / np.sqrt(
        pca.explained_variance_ + features.WHITENING_EPSILON
    )
    whitened = patches @ features.pca_whitening(patches)
    assert abs(whitened[:, ::-1]) == pytest.approx(abs(expected), abs=1e-3)


def test_kmeans_finds_planted_directions_whatever_their_sign(random):
    directions = np.linalg.qr(random.normal(size=(16, 4)))[0]
    patches = directions.T[random.integers(4, size=2000)] * random.normal(0, 3, (2000, 1))
    patches = (patches + random.normal(0, 0.05, patches.shape)).astype(np.float32)
    centres = features.spherical_kmeans(patches, 12, random)
    assert np.linalg.norm(centres, axis=0) == pytest.approx(1)
    assert abs(directions.T @ centres).max(axis=1).min() > 0.99


def test_extraction_equals_a_patch_by_patch_reading_of_equation_5(random):
    images = random.integers(0, 256, (3, 13, 13), np.uint8)
    dictionary = features.learn_dictionary(images, Settings(4, 7, 500, image_px=13))
    pooled = np.zeros((2, 2, 7))
    for row, column in np.ndindex(10, 10):
        patch = images[0, row : row + 4, column : column + 4].reshape(1, 16)
        [response] = features.normalise_patches(patch) @ dictionary.filters - dictionary.bias
        code = np.where(abs(response) == abs(response).max(), response, 0)
        pooled[row // 5, column // 5] = np.maximum(pooled[row // 5, column // 5], code)
    expected = pooled.ravel() / np.linalg.norm(pooled)
    assert dictionary.describe(images[0]) == pytest.approx(expected, abs=1e-5)


def test_svms_equal_liblinears_own_one_against_the_rest(random):
    palms = np.repeat(list("abcd"), 5)
    described = (np.eye(4).repeat(5, axis=0) + random.normal(0, 0.3, (20, 4))).astype(np.float32)
    expected = LinearSVC(dual=True).fit(described, palms).decision_function(described)
    assert fit_svm(described, palms).margins(described) == pytest.approx(expected, abs=0.1)
