"""Each loss of gradient boosting, from its formula. Scores have a row for each row of y."""

import numpy as np
from scipy import special


def quantile(values, weights, share):
    """The least value up to which the weight reaches that share of the total."""
    order = np.argsort(values)
    reached = np.cumsum(weights[order]) >= share * weights.sum() * (1 - 1e-13)
    return values[order][reached.argmax()]


class Loss:
    def adapt(self, y, scores, weights):
        """Called before each round."""

    def hessians(self, y, scores):
        return np.ones_like(scores)

    def leaf(self, newton_step, errors, weights):
        return newton_step


class SquaredError(Loss):
    def start(self, y, weights):
        return [np.average(y, weights=weights)]

    def losses(self, y, scores):
        return (y - scores[:, 0]) ** 2

    def residuals(self, y, scores):
        """The negative gradient; here, that of half the loss."""
        return y[:, None] - scores


class Pinball(Loss):
    def __init__(self, share, scale=1):
        self.share, self.scale = share, scale

    def start(self, y, weights):
        return [np.quantile(y, self.share) if weights is None else quantile(y, weights, self.share)]

    def losses(self, y, scores):
        errors = y - scores[:, 0]
        return self.scale * np.maximum(self.share * errors, (self.share - 1) * errors)

    def residuals(self, y, scores):
        return self.scale * (self.share - (y[:, None] < scores))

    def leaf(self, newton_step, errors, weights):
        return quantile(errors, weights, self.share)


class Huber(Loss):
    def __init__(self, share):
        self.share, self.start = share, Pinball(0.5).start

    def adapt(self, y, scores, weights):
        self.delta = quantile(abs(y - scores[:, 0]), weights, self.share)

    def losses(self, y, scores):
        return special.huber(self.delta, y - scores[:, 0])

    def residuals(self, y, scores):
        return np.clip(y[:, None] - scores, -self.delta, self.delta)

    def leaf(self, newton_step, errors, weights):
        median = quantile(errors, weights, 0.5)
        clipped = np.clip(errors - median, -self.delta, self.delta)
        return median + np.average(clipped, weights=weights)


class Tweedie(Loss):
    def __init__(self, power):
        self.p = power

    def start(self, y, weights):
        return [np.log(np.average(y, weights=weights))]

    def losses(self, y, scores):
        p, mean = self.p, np.exp(scores[:, 0])
        if p == 1:
            return special.xlogy(y, y / mean) - y + mean
        if p == 2:
            return np.log(mean / y) + y / mean - 1
        return (y ** (2 - p) / (2 - p) - y * mean ** (1 - p)) / (1 - p) + mean ** (2 - p) / (2 - p)

    def residuals(self, y, scores):
        return (y[:, None] - np.exp(scores)) * np.exp((1 - self.p) * scores)

    def hessians(self, y, scores):
        mean = np.exp(scores)
        return ((self.p - 1) * y[:, None] + (2 - self.p) * mean) * mean ** (1 - self.p)

    def leaf(self, newton_step, errors, weights):
        """Never past the exact minimum, which the Newton step determines."""
        above, below = 1 + (2 - self.p) * newton_step, 1 - (self.p - 1) * newton_step
        exact = np.log(above / below) if min(above, below) > 1e-9 else np.inf
        return min(newton_step, exact, key=abs)


class Binomial(Loss):
    def start(self, y, weights):
        return [special.logit(np.average(y, weights=weights))]

    def losses(self, y, scores):
        return np.logaddexp(0, scores[:, 0]) - y * scores[:, 0]

    def residuals(self, y, scores):
        return y[:, None] - special.expit(scores)

    def hessians(self, y, scores):
        return special.expit(scores) * special.expit(-scores)


class Multinomial(Loss):
    def start(self, y, weights):
        logs = np.log(np.bincount(y, weights))
        return logs - logs.mean()

    def losses(self, y, scores):
        return -special.log_softmax(scores, axis=1)[np.arange(len(y)), y]

    def residuals(self, y, scores):
        return np.eye(scores.shape[1])[y] - special.softmax(scores, axis=1)

    def hessians(self, y, scores):
        """With Friedman's factor of K / (K - 1)."""
        chances, classes = special.softmax(scores, axis=1), scores.shape[1]
        return chances * (1 - chances) * classes / (classes - 1)


class Exponential(Loss):
    def start(self, y, weights):
        return [special.logit(np.average(y, weights=weights)) / 2]

    def losses(self, y, scores):
        return np.exp((1 - 2 * y) * scores[:, 0])

    def residuals(self, y, scores):
        return (2 * y[:, None] - 1) * self.hessians(y, scores)

    def hessians(self, y, scores):
        return self.losses(y, scores)[:, None]


def by_name(name, y, alpha=0.9, tweedie_power=1.5):
    return {
        "log_loss": Multinomial() if y.max() > 1 else Binomial(),
        "exponential": Exponential(),
        "squared_error": SquaredError(),
        "absolute_error": Pinball(0.5, 2),
        "quantile": Pinball(alpha),
        "huber": Huber(alpha),
        "poisson": Tweedie(1),
        "gamma": Tweedie(2),
        "tweedie": Tweedie(tweedie_power),
    }[name]
