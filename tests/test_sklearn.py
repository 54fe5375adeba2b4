import pickle
import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import dss
from dss.plugin.algorithms import Algorithm, Compare, Rule, rule_set
from dss.plugin.registry import installed
from dss.sklearn import RuleClassifier, RuleRegressor


@pytest.fixture
def penguins(examples):
    table = pd.read_csv(examples / "penguins.csv")
    return table.drop(columns="species"), table["species"]


@pytest.fixture
def plug_in():
    def add(learn):
        class Plugin:
            @dss.hookimpl
            def register_algorithms(self):
                return [Algorithm("mine", "For a test.", learn, regression=True, trees=False)]

        installed().add(Plugin(), "test")

    yield add
    installed.cache_clear()


def with_gaps(X, seed=0):
    return X.mask(np.random.default_rng(seed).random(X.shape) < 0.3)


@parametrize_with_checks([RuleClassifier(), RuleRegressor()])
def test_scikit_learns_own_checks(estimator, check, monkeypatch):
    # The check of array API dispatch skips without this.
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.parametrize("algorithm", ["c45", "c50", "cart", "sliq", "id3", "cls", "c45rules", "compact"])
def test_predictions_and_probabilities_are_the_engines(algorithm, penguins):
    X, y = penguins
    model, cases = RuleClassifier(algorithm).fit(X, y), with_gaps(X)
    predicted, chances = model.predict(cases), model.predict_proba(cases)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (model.classes_[chances.argmax(axis=1)] == predicted).all()
    compared = 0
    for row, case in enumerate(cases.astype(object).where(cases.notna(), None).to_dict("records")):
        decision = model.rules_.decide(case)
        assert decision.decision in (None, predicted[row])
        if (own := decision.probabilities) and decision.decision == max(own, key=own.get):
            np.testing.assert_allclose(chances[row], [own.get(label, 0) for label in model.classes_], atol=1e-9)
            compared += 1
    assert compared > 300


def test_the_rules_are_those_of_dss_learn(penguins):
    X, y = penguins
    learned = dss.learn(X.assign(species=y.astype("category")), confidence=0.1)
    assert RuleClassifier(confidence=0.1, max_depth=None).fit(X, y).rules_.text == learned.text


def test_a_regressor_predicts_as_its_rules_score(penguins):
    X = penguins[0].dropna(subset="body_mass_g")
    y = X.pop("body_mass_g")
    model = RuleRegressor().fit(X, y)
    assert model.score(X, y) > 0.8
    assert model.predict(with_gaps(X)).tolist() == model.rules_.score(with_gaps(X))["decision"].to_pylist()


COLUMNS = {
    "labels": ["low", "high"],
    "booleans": [False, True],
    "dates": [date(2024, 1, 1), date(2024, 6, 1)],
    "instants": [pd.Timestamp("2024-01-01 08:00Z"), pd.Timestamp("2024-01-01 09:00Z")],
    "durations": [timedelta(minutes=1), timedelta(minutes=2)],
    "decimals": [Decimal("1.50"), Decimal("2.50")],
    "integers": [1, 2],
}
FRAMES = {
    "pandas": pd.DataFrame,
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "categorical": lambda columns: pd.DataFrame(columns).astype("category"),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "objects": lambda columns: np.array(list(columns.values()), object).T,
    "lists": lambda columns: [list(row) for row in zip(*columns.values(), strict=True)],
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize("values", COLUMNS.values(), ids=COLUMNS)
def test_columns_are_taken_as_they_are(frame, values):
    X = frame({"noise": ["a"] * 11, "signal": [*values * 5, None]})
    model = RuleClassifier().fit(X, [0, 1] * 5 + [1])
    assert model.predict(X).tolist() == [0, 1] * 5 + [1]
    assert model.predict_proba(X)[-1] == pytest.approx([5 / 11, 6 / 11], abs=0.01)


@pytest.mark.parametrize(
    "classes",
    [
        [3, -1, 2**60, 2**60 + 1],
        [True, False],
        [2.0, 1.0],
        ["NA", "1", "01", "1.0", "?", "", "nan", "(blank)"],
        ["a", "A", " a", "a ", "a.", "' a'", "é", "e\u0301", 'x"\n'],
    ],
    ids=repr,
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical, pl.Series])
def test_classes_come_back_as_they_went_in(classes, container):
    X = np.arange(len(classes)).repeat(4)[:, None]
    y = [each for each in classes for _ in range(4)]
    model = pickle.loads(pickle.dumps(RuleClassifier().fit(X, container(y))))
    assert list(map(repr, model.predict(X).tolist())) == list(map(repr, y))
    assert model.classes_.tolist() == sorted(classes)


@pytest.mark.parametrize("name", [None, "target", "a", "A", " a", 0])
def test_any_names_do(name):
    X = pd.DataFrame({"target": 0, "a": 0, "": 0, "A ": 0, "a ": [1, 2] * 4})
    y = pd.Series(["no", "yes"] * 4, name=name)
    assert pickle.loads(pickle.dumps(RuleClassifier().fit(X, y))).predict(X).tolist() == y.tolist()


@pytest.mark.parametrize("values", [np.arange(40), np.arange(40) * 10**15 + 10**17, np.arange(40, dtype=np.float32)])
def test_numbers_that_look_like_ids_stay_numbers(values):
    X = pd.DataFrame({"customer_id": values, "empty": np.nan}, pd.RangeIndex(40, name="row"))
    model = RuleClassifier().fit(X, np.arange(40) > 9)
    assert [(each.name, each.kind) for each in model.rules_.ruleset.inputs] == [(name, "NUMBER") for name in X]
    assert model.score(X, np.arange(40) > 9) == 1


def test_options_of_reading_apply(penguins):
    X, y = penguins
    model = RuleClassifier(ignore=["island"], missing=[-999]).fit(X.fillna({"bill_length_mm": -999}), y)
    assert "island" not in model.rules_.engine.tested
    marked, blank = X.assign(bill_length_mm=-999), X.assign(bill_length_mm=np.nan)
    assert (model.predict_proba(marked) == model.predict_proba(blank)).all()


def test_a_mark_for_gaps_takes_no_class_away():
    X, y = [[1], [2]] * 3, [-1, 1] * 3
    assert RuleClassifier(missing=[-1]).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
def test_weights_are_repeats(algorithm, penguins):
    X, y = penguins
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    rows = np.arange(len(y)).repeat(weights)
    weighted = RuleClassifier(algorithm).fit(X, y, weights)
    repeated = RuleClassifier(algorithm).fit(X.iloc[rows], y.iloc[rows])
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X))


def test_weights_that_add_up_to_one_still_grow_rules(penguins):
    X, y = penguins[0].select_dtypes("number").fillna(0), penguins[1]
    assert AdaBoostClassifier(RuleClassifier(max_depth=2), n_estimators=5).fit(X, y).score(X, y) > 0.95


def test_costs_weigh_the_probabilities_as_they_do_the_decision():
    X, y = [[0]] * 4, [False, False, False, True]
    model = RuleClassifier(cost={True: 9}).fit(X, y)
    assert model.predict([[0]]).tolist() == [True]
    assert model.predict_proba([[0]])[0] == pytest.approx([0.25, 0.75])


def test_rows_that_the_rules_leave_open_get_the_training_rows_answer(plug_in):
    plug_in(lambda data, _: rule_set(data, [Rule(Compare("x0", "<=", 0.0), "a" if data.target.labels else 1.0)]))
    X, cases = [[0], [1], [1], [1]], [[0], [1], [None]]
    model = RuleClassifier("mine").fit(X, list("abbb"))
    assert model.predict(cases).tolist() == list("abb")
    assert model.predict_proba(cases).tolist() == [[1, 0], [0.25, 0.75], [0.25, 0.75]]
    assert RuleRegressor("mine").fit(X, [1, 5, 5, 5]).predict(cases).tolist() == [1, 4, 4]


def test_the_decided_class_leads_even_against_its_evidence(plug_in):
    plug_in(lambda data, _: rule_set(data, [Rule(Compare("x0", "<=", 0.0), "c")]))
    model = RuleClassifier("mine").fit([[0]] * 4 + [[1]], list("aaacb"))
    assert model.predict_proba([[0]]).argmax() == 2
    assert model.predict_proba([[0]])[0] == pytest.approx([0.5, 0, 0.5])


def test_a_new_label_counts_as_a_gap(penguins):
    X, y = penguins
    model = RuleClassifier().fit(X, y)
    assert (model.predict(X.assign(island="Ross")) == model.predict(X.assign(island=None))).all()


@pytest.mark.parametrize(("learned", "given"), [(bool, int), (bool, float), (int, bool)])
def test_booleans_and_zeros_and_ones_stand_for_each_other(learned, given):
    X, y = pd.DataFrame({"dummy": [0, 1] * 4}), ["no", "yes"] * 4
    assert RuleClassifier().fit(X.astype(learned), y).predict(X.astype(given)).tolist() == y


def test_an_option_is_an_attribute(penguins):
    model = RuleClassifier(max_depth=3)
    assert model.max_depth == 3
    model.max_depth = 1
    assert len(model.fit(*penguins).rules_.ruleset.rules) == 2
    assert model.get_params() == {"algorithm": "c45", "max_depth": 1}


def test_searches_pipelines_and_cross_validation(penguins):
    X, y = penguins
    grid = {"ruleclassifier__algorithm": ["c45", "c50"], "ruleclassifier__confidence": [0.05, 0.25]}
    pipeline = make_pipeline(SimpleImputer(strategy="most_frequent").set_output(transform="pandas"), RuleClassifier())
    search = GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc_ovr", error_score="raise").fit(X, y)
    assert search.best_score_ > 0.9
    assert search.best_estimator_[-1].get_params() == {k.split("__")[1]: v for k, v in search.best_params_.items()}
    frame = pl.from_pandas(X)
    assert cross_val_score(RuleClassifier(), frame, pl.Series(y), cv=3, error_score="raise").mean() > 0.9


def test_a_clone_has_its_own_options():
    model = RuleClassifier("c50", winnow=True)
    assert repr(clone(model).set_params(max_depth=2)) == "RuleClassifier(algorithm='c50', max_depth=2, winnow=True)"
    assert model.get_params() == {"algorithm": "c50", "winnow": True}
    assert "winnow" in model._repr_html_()


@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (RuleClassifier(confidense=0.1), [[1], [2]], [0, 1], "Did you mean confidence"),
        (RuleClassifier("c54"), [[1], [2]], [0, 1], 'no algorithm "c54"'),
        (RuleRegressor("c45"), [[1], [2]], [0, 1], "c45 learns classes"),
        (RuleClassifier(), [[1], [2]], [0.5, 1], "use RuleRegressor"),
        (RuleClassifier(), [[1], [2]], np.array([0.5, 1], object), "use RuleRegressor"),
        (RuleClassifier(), [[1], [2]], ["a", None], "y has gaps"),
        (RuleClassifier(), [[1], [2]], ["a", np.nan], "y has gaps"),
        (RuleClassifier(), [[1], [2]], pd.Series(["a", 1]), "mixes types"),
        (RuleClassifier(), [[1], [np.inf]], [0, 1], 'row 2: column "x0" holds numbers, but also "inf"'),
    ],
)
def test_mistakes_are_value_errors_that_name_the_cause(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def test_a_cell_of_the_wrong_type_is_refused_with_its_row():
    model = RuleClassifier().fit([[1], [2]] * 3, [0, 1] * 3)
    with pytest.raises(ValueError, match="row 2 of X: x0 must be a number"):
        model.predict([[1], ["many"]])


def test_without_scikit_learn_the_message_names_the_extra():
    code = "import sys, dss; sys.modules['sklearn'] = None; dss.sklearn"
    assert (
        "pip install 'dss-rules[sklearn]'"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
