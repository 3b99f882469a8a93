"""Thresholds, calibration and the figures that compare scorers."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_recall_curve


def best_threshold(labels: list[int], scores: np.ndarray) -> tuple[float, float]:
    """The threshold with the best F1, midway between two scores, and that F1."""
    precision, recall, cuts = precision_recall_curve(labels, scores)
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-12))[:-1]
    best = int(f1.argmax())
    return float(cuts[max(best - 1, 0)] + cuts[best]) / 2, float(f1[best])


def platt(labels: list[int], logits: np.ndarray) -> tuple[float, float]:
    """The slope and offset that turn logits into calibrated ones."""
    fit = LogisticRegression(C=1e6).fit(logits[:, None], labels)
    return float(fit.coef_[0, 0]), float(fit.intercept_[0])


def summary(labels: list[int], scores: np.ndarray) -> str:
    f1 = best_threshold(labels, scores)[1]
    return f"best F1 {f1:.4f}, average precision {average_precision_score(labels, scores):.4f}"
