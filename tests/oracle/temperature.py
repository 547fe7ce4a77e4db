"""The temperature of each round without validation rows, straight from its formula."""

import math

CONSTANTS = {
    "samme": (0.94, 5.4, 0.76),
    "real": (1.15, 2.6, 0.59),
    "gentle": (0.85, 3.6, 0.55),
    "logit": (0.73, 2.9, 0.62),
    "samme.r": (0.95, 2.9, 0.27),
}


def estimates(algorithm, X, y, weights, rate, history, leaves):
    """`leaves` holds, for each round, the list of values in each leaf.

    No class may be rare, and no row have more than a few copies.
    """
    seen = {(tuple(row), own) for row, own, weight in zip(X, y, weights, strict=True) if weight}
    distinct = len({row for row, _ in seen})
    rows, mixed = distinct + 30, (len(seen) - distinct) / (len(set(y)) - 1)
    memorable = (1 - mixed / (distinct + 1)) ** 2
    shares = [
        sum(weight for own, weight in zip(y, weights, strict=True) if own == label) / sum(weights)
        for label in set(y)
    ]
    effective_classes = math.exp(-sum(share * math.log(share) for share in shares))
    a, b, c = CONSTANTS[algorithm]
    a = 1 + memorable * (a - 1)
    steps = noise = 0
    for earlier, values in enumerate(leaves):
        spreads = [max(leaf) - min(leaf) if len(leaf) > 1 else abs(leaf[0]) for leaf in values]
        alpha, lead = history["alpha"][earlier], 1 if algorithm == "samme" else max(spreads)
        splits = len(values) - 1
        steps += alpha * lead
        if lead > 4:
            lead = (
                4
                + (lead - 4) * min(abs(math.log(history["normalizer"][earlier])) / alpha, 1) ** 0.5
            )
        noise += alpha * lead * (splits / rows) ** (2 / 3) / effective_classes**c
        if history["error"][earlier] == 0 and earlier == 0:
            yield math.log(1 + 0.025 * (len(shares) - 1) * (rows / splits) ** 2) / (2 * steps)
        else:
            yield 1 / (a * rate * (earlier + 1) / (1 + rate * earlier) + b * memorable * noise)


def capped(temperatures, stages, y, weights):
    """SAMME.R with many classes: `stages` holds, for each round, the training rows' raw scores."""
    steps, due = 0, 1
    for rounds, (temperature, scores) in enumerate(zip(temperatures, stages, strict=True), 1):
        if rounds == due:
            steps, due = 0, rounds + rounds // 4 + 1
            while steps < 40 and loss_grows(
                temperature / math.exp((steps + 0.5) / 4), scores, y, weights
            ):
                steps += 1
        yield temperature / math.exp(steps / 4)


def loss_grows(temperature, scores, y, weights):
    def loss(heat):
        return sum(
            weight * math.log(sum(math.exp(2 * heat * (score - row[label])) for score in row))
            for row, label, weight in zip(scores, y, weights, strict=True)
        )

    return loss(temperature * 1.000001) > loss(temperature)


def expected_ratio(probabilities, scores, y, history, splits):
    """For SAMME where class 1 of two is rare: its mean probability on new rows, over its rate."""
    rate, rounds = sum(y) / len(y), len(splits)

    def mean(values, label):
        own = [value for value, each in zip(values, y, strict=True) if each == label]
        return sum(own) / len(own)

    steps = zip(history["alpha"], splits, strict=True)
    noise = sum(alpha * (count / (len(y) + 30) / rate) ** (2 / 3) for alpha, count in steps)
    odds = (
        math.exp(1.9)
        * (noise / abs(mean(scores, 1) - mean(scores, 0))) ** 1.67
        * (abs(mean(scores, 0)) / sum(history["alpha"])) ** 0.85
        / (1 + 3 / rounds) ** 2.3
    )
    discount = 0.7 * odds / (1 + odds)
    return sum(probabilities) / sum(y) - discount * mean(probabilities, 1) ** 2
