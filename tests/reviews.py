"""Made-up reviews of a shop: six known themes under two subjects, with ratings and dates."""

import numpy as np
import pandas as pd

THEMES = {
    "late": "parcel late courier tracking delayed week warehouse dispatch",
    "damaged": "box crushed packaging dented torn wrapping tape carton",
    "refund": "refund money bank card charged invoice receipt payment",
    "battery": "battery charger drains overnight cable socket power hours",
    "screen": "screen cracked pixels brightness display glass flicker glare",
    "sound": "speaker bass volume music crackle treble microphone echo",
}
SUBJECTS = ["order", "shop", "customer"], ["gadget", "device", "model"]


def reviews(n=240, seed=0, themes=tuple(THEMES)):
    random, rows = np.random.default_rng(seed), []
    for row in range(n):
        theme = themes[row % len(themes)]
        number = list(THEMES).index(theme)
        words = [
            *random.choice(THEMES[theme].split(), 5, replace=False),
            *random.choice(SUBJECTS[number // 3], 2, replace=False),
        ]
        text = "The {} and {} of my {} was {}, with {} for the {} or {}.".format(
            *random.permutation(words)
        )
        date = np.datetime64("2024-01-01") + np.timedelta64(row * 180 // n, "D")
        rows.append((f"{row:04}", text, theme, 1 + number % 5, str(date)))
    return pd.DataFrame(rows, columns=["id", "text", "label", "rating", "date"])
