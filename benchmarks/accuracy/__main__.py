"""Prints the table of docs/model.md."""

import argparse
from functools import partial

from sklearn.metrics import accuracy_score

from benchmarks.accuracy import measures as m
from benchmarks.accuracy import references
from benchmarks.common import DATASETS
from goodword.training.datasets import entities, inference, reviews

_wnut, _tweebank = (partial(m.entity_f1, reader) for reader in (entities.wnut, entities.tweebank))
_agreement = partial(m.stance_score, inference.reddit_agreement, m.MACRO_F1)

MEASURES: dict[str, m.Measure] = {
    "sentiment: TweetEval, macro-recall": m.tweeteval_macro_recall,
    "sentiment toward unseen brands: airline tweets, macro-F1": m.airline_macro_f1,
    "the same, with no brands named": partial(m.airline_macro_f1, options=()),
    "toward a target: SemEval-14 restaurants, accuracy": partial(m.semeval_target_accuracy, "Restaurants"),
    "toward a target: SemEval-14 laptops, accuracy": partial(m.semeval_target_accuracy, "Laptops"),
    "toward a target: MAMS, accuracy": m.mams_accuracy,
    "entities: WNUT-17, F1": _wnut,
    "entities: Tweebank, F1": _tweebank,
    "NLI: SNLI, accuracy": partial(m.stance_score, inference.snli, accuracy_score),
    "agreement of replies: Reddit, macro-F1": _agreement,
    "emotion: GoEmotions Ekman, macro-F1": m.emotion_macro_f1,
    "complaint: tweets to brands, macro-F1": m.complaint_macro_f1,
    "recommendation: Skytrax seats, AUC": partial(m.recommendation_auc, reviews.seat_reviews),
    "recommendation: women's clothing, AUC": partial(m.recommendation_auc, reviews.clothing_reviews),
    "aspect, opinion and polarity: ASTE 14res, F1": m.triplet_f1,
}
REFERENCES: dict[str, m.Measure] = {
    f"{references.NER}: WNUT-17, F1": partial(_wnut, read=references.stock_entities),
    f"{references.NER}: Tweebank, F1": partial(_tweebank, read=references.stock_entities),
    f"{references.NLI}: Reddit, macro-F1": partial(_agreement, read=references.stock_stances),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("--only", choices=("ours", "references"))
    only = parser.parse_args().only
    for name, measures in (("ours", MEASURES), ("references", REFERENCES)):
        for title, measure in measures.items() if only in (None, name) else ():
            print(f"{100 * measure(DATASETS):5.1f}  {title}", flush=True)


if __name__ == "__main__":
    main()
