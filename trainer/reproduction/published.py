"""Qin's figures, as printed. EERs are in per cent; pairs are (database A, database B)."""

Architecture = tuple[int, tuple[int, ...]]  # patch side, and the hidden layers' widths

# Title, then each network's EER and seconds per ROI.
ARCHITECTURES: dict[str, dict[Architecture, tuple[float, float | None]]] = {
    "Table 1: number of layers": {
        (15, (200, 200, 200)): (1.41, 1.21),
        (15, (200, 200)): (1.41, 1.05),
        (15, (200,)): (1.78, 0.79),
    },
    "Table 2: number of units": {
        (15, (400, 400)): (1.41, 1.40),
        (15, (200, 200)): (1.41, 1.05),
        (15, (100, 100)): (1.41, 0.85),
        (15, (50, 50)): (1.85, 0.81),
    },
    "Table 3: patch size": {
        (19, (100, 100)): (2.00, None),
        (15, (100, 100)): (1.41, None),
        (11, (100, 100)): (1.33, None),
        (7, (100, 100)): (1.85, None),
    },
}

# By labeller, and whether the DBN was trained on its labels.
TABLE_4 = {
    ("tracking", False): (4.00, 2.96),
    ("tracking", True): (0.67, 0.16),
    ("curvature", False): (2.33, 3.87),
    ("curvature", True): (0.33, 0.33),
    ("gabor", False): (1.00, 0.93),
    ("gabor", True): (0.67, 0.13),
    ("hessian", False): (1.33, 0.78),
    ("hessian", True): (0.33, 0.015),
}
TABLE_5 = {
    ("tracking", False): (3.37, 2.13),
    ("tracking", True): (0.33, 0.13),
    ("curvature", False): (1.87, 2.96),
    ("curvature", True): (0.19, 0.31),
    ("gabor", False): (0.93, 0.93),
    ("gabor", True): (0.63, 0.13),
    ("hessian", False): (0.93, 0.24),
    ("hessian", True): (0.20, 0.007),
}

# Section IV-E: each labeller's own EER on A2, and the iteration chosen for its DBN.
FIGURE_7 = {"tracking": (4.0, 2), "curvature": (4.37, 3), "gabor": (2.81, 5), "hessian": (1.33, 2)}
BEST_BLOCKS_PX = (50, 70)
GAR_AT_A_THOUSANDTH = (0.98, 0.99)
