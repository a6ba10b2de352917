import numpy as np
from sklearn.neural_network import BernoulliRBM

from trainer.qin.network import Layer, patches_of
from trainer.qin.rbm import WEIGHT_DECAY, Machine, pretrain


def test_contrastive_divergence_follows_equation_8(rng):
    weights = rng.normal(size=(6, 4)).astype(np.float32)
    hidden_bias, visible_bias = rng.normal(size=4).astype("f"), rng.normal(size=6).astype("f")
    machine = Machine(Layer(weights, hidden_bias), visible_bias, gaussian=False)
    data = (rng.random((50, 6)) < 0.5).astype(np.float32)

    up, down = BernoulliRBM(), BernoulliRBM()
    up.components_, up.intercept_hidden_ = weights.T, hidden_bias
    down.components_, down.intercept_hidden_ = weights, visible_bias
    hidden = up.transform(data)
    echo = down.transform(np.random.default_rng(1).random(hidden.shape, np.float32) < hidden)
    expected = data.T @ hidden - echo.T @ up.transform(echo) - 50 * WEIGHT_DECAY * weights

    steps = machine.contrastive_divergence(data, np.random.default_rng(1))
    np.testing.assert_allclose(steps[0], expected, atol=1e-4)
    np.testing.assert_allclose(steps[2], (data - echo).sum(axis=0), atol=1e-4)


def test_each_machine_learns_to_reconstruct_what_the_one_below_gives(rois, rng):
    *training, unseen = (patches_of(roi, 7).reshape(-1, 49) for roi in rois[:4])
    for machine in pretrain(np.concatenate(training), (40, 30), 2, rng):
        hidden = machine.infer(unseen)
        error = np.mean((machine.reconstruct(hidden) - unseen) ** 2)
        assert error < 0.4 * unseen.var(axis=0).mean()
        unseen = hidden
