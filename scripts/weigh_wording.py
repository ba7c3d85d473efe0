"""Fits `events_app/reading/wording.tsv` to the tuning endings, and prints the thresholds that go with it.

uv run --with scikit-learn python -m scripts.weigh_wording
"""

import tomllib
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from events_app.reading import wording
from events_app.reading.endings import sentences_of
from events_app.reading.sentences import without_code

TUNING = Path(__file__).parent.parent / "tests/events/endings/tuning.toml"


def main() -> None:
    labelled = [
        (sentences_of(without_code(ending["reply"])), label == "needs_person")
        for label, endings in tomllib.loads(TUNING.read_text()).items()
        for ending in endings
        # A failing last run raises an item whatever is said.
        if "red" not in ending.get("runs", ["green"])[-1]
    ]
    vectorizer = CountVectorizer(analyzer=wording.features, min_df=3)
    counts = vectorizer.fit_transform(ending for ending, _ in labelled)
    needy = np.array([label for _, label in labelled])
    model = LogisticRegression(C=2, fit_intercept=False)
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    leans = cross_val_predict(model, counts, needy, cv=folds, method="decision_function")
    print(f"NEEDS_NOBODY = {np.quantile(leans[needy], 0.01):.1f}")
    print(f"NEEDS_SOMEONE = {np.quantile(leans[~needy], 0.985):.1f}")
    weights = zip(vectorizer.get_feature_names_out(), model.fit(counts, needy).coef_[0], strict=True)
    wording.WEIGHTS.write_text(
        "".join(f"{name}\t{each:.2f}\n" for name, each in weights if abs(each) >= 0.03)
    )


if __name__ == "__main__":
    main()
