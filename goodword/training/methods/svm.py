"""`cl-c-svm`: cognitive labels, fused with CBOW word vectors, in a support vector machine."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from goodword.domain.errors import GoodwordError
from goodword.nlp.arrays import Array
from goodword.nlp.cleaning import words
from goodword.nlp.methods.svm import Features, Lexicon, Settings, cognitive_labels
from goodword.nlp.model_files import ARRAYS
from goodword.nlp.vocabulary import NOT, concepts
from goodword.training.methods.job import Job
from goodword.training.methods.vectors import Vectors, parts_of_speech, word_vectors

_VECTOR_WIDTH = 200
_MAX_FEATURES = 5000
_MIN_POSTS = 2
_FOLDS = 5
# Each is tried as the SVM's C.
_PENALTIES = (0.03, 0.1, 0.3, 1)


def lexicon_of(texts: Sequence[list[str]]) -> dict[str, tuple[str, str]]:
    concept_of = {
        word: found[0]
        for word in sorted({word for text in texts for word in text})
        if (found := concepts(word))
    }
    parts = parts_of_speech(concept_of) | {
        word: "d" for word, concept in concept_of.items() if concept == NOT
    }
    return {word: (part, concept_of[word]) for word, part in parts.items()}


def _ranked_labels(texts: Sequence[str], lexicon: Lexicon) -> list[str]:
    """Rank cognitive labels by TF-MF: a label's uses, times the posts that use it."""
    uses, posts = Counter[str](), Counter[str]()
    for text in texts:
        found = list(cognitive_labels(text, lexicon))
        uses.update(found)
        posts.update(set(found))
    common = [label for label in uses if posts[label] >= _MIN_POSTS]
    return sorted(common, key=lambda label: -uses[label] * posts[label])


def _ranked_words(texts: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Rank words by information gain."""
    posts = Counter(word for text in texts for word in set(words(text)))
    common = sorted(word for word, count in posts.items() if count >= _MIN_POSTS)
    if not common:
        return []
    present = CountVectorizer(analyzer=words, vocabulary=common, binary=True).transform(texts)
    return [common[place] for place in np.argsort(-mutual_info_classif(present, labels), kind="stable")]


def _linear_model(rows: sparse.csr_matrix, labels: Sequence[str], seed: int) -> tuple[Array, Array]:
    """Fit the weights and bias of the labels' logits: the SVM's margins, scaled as in Platt's method."""
    rarest, count = Counter(labels).most_common()[-1]
    if count < 2:
        raise GoodwordError(f"only one post to train on is {rarest}: an SVM needs at least two of each label")
    folds = StratifiedKFold(min(_FOLDS, count), shuffle=True, random_state=seed)
    trials = []
    for penalty in _PENALTIES:
        svm = LinearSVC(C=penalty, max_iter=10_000, random_state=seed)
        margins = cross_val_predict(svm, rows, labels, cv=folds, method="decision_function").reshape(
            len(labels), -1
        )
        scaling = LogisticRegression().fit(margins, labels)
        trials.append((f1_score(labels, scaling.predict(margins), average="macro"), svm, scaling))
    _, svm, scaling = max(trials, key=lambda trial: trial[0])
    svm.fit(rows, labels)
    weights, bias = (scaling.coef_ @ svm.coef_).T, scaling.coef_ @ svm.intercept_ + scaling.intercept_
    # For two labels, scikit-learn gives only the second's logit.
    missing = len(svm.classes_) - len(bias)
    return np.pad(weights, ((0, 0), (missing, 0))), np.pad(bias, (missing, 0))


def fit(job: Job) -> None:
    texts, labels = [example.passage for example in job.examples], [example.label for example in job.examples]
    split, variant, seed = list(map(words, texts)), job.recipe.variant, job.recipe.seed
    lexicon = {} if variant == "ig-svm" else lexicon_of(split)
    ranked = _ranked_words(texts, labels) if variant == "ig-svm" else _ranked_labels(texts, lexicon)
    if not ranked:
        raise GoodwordError("the posts have too few words in common to train an SVM on")
    vectors = Vectors([], np.zeros((0, 0), np.float32))
    if variant == "cl-c-svm":
        vectors = word_vectors(split, _VECTOR_WIDTH, False, seed)
    settings = Settings(sorted(set(labels)), ranked[:_MAX_FEATURES], lexicon, vectors.words)
    features = Features(settings, vectors.rows)
    one_hot = MultiLabelBinarizer(classes=range(len(settings.features)), sparse_output=True)
    dense = sparse.csr_matrix(np.array([features.vector(text) for text in texts]))
    rows = sparse.hstack([one_hot.fit_transform(map(features.present, texts)), dense], "csr", np.float64)
    weights, bias = _linear_model(sparse.csr_matrix(rows), labels, seed)
    np.savez(job.folder / ARRAYS, weights=weights, bias=bias, vectors=vectors.rows)
    job.write_settings(settings)
