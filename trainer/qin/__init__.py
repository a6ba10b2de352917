"""Qin, El Yacoubi, Lin and Liu, "An Iterative Deep Neural Network for Hand-Vein Verification"."""
