"""Cross-validation, holdouts and learning curves."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import dss
from dss import learner
from dss.evaluation.api import evaluate


def noisy_table(rows=90):
    random = np.random.default_rng(0)
    sizes = (random.permutation(rows) + 0.5).tolist()
    return [
        {
            "size": size,
            "colour": None if random.random() < 0.2 else str(random.choice(["red", "green", "blue"])),
            "y": "big" if size + random.normal(0, rows / 6) > 2 * rows / 3 else "small",
        }
        for size in sizes
    ]


@pytest.fixture
def table_file(run_dss):
    with Path("cases.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["size", "colour", "y"])
        writer.writeheader()
        writer.writerows(noisy_table())
    return "cases.csv"


def test_cross_validation_equals_learning_and_deciding_by_hand(tmp_path):
    table, folds = noisy_table(), [row % 3 for row in range(90)]
    (tmp_path / "folds").write_text("".join(map(str, folds)))
    options = {"fill": "commonest", "bins": 4, "cost": {"big": 3}}
    confusion, sizes = {actual: {"big": 0, "small": 0} for actual in ("big", "small")}, []
    for fold in range(3):
        rules = dss.learn([row for row, other in zip(table, folds, strict=True) if other != fold], **options)
        sizes.append((len(rules.ruleset.rules), rules.ruleset.condition_count()))
        for row in table[fold::3]:
            confusion[row["y"]][rules.decide(row).decision] += 1

    result = evaluate(table, fold_file=tmp_path / "folds", **options).to_dict()
    assert result["confusion"] == confusion
    assert result["accuracy"] == (confusion["big"]["big"] + confusion["small"]["small"]) / 90
    assert result["cost"] == 3 * confusion["big"]["small"] + confusion["small"]["big"]
    assert [result["rules"], result["conditions"]] == pytest.approx(np.mean(sizes, axis=0))


@pytest.mark.parametrize("algorithm", ["c45", "c45rules", "cart", "id3"])
def test_a_label_that_only_test_rows_have_is_new_to_the_rules(tmp_path, algorithm):
    table = [{"town": town, "note": None, "y": "p" if town == "a" else "q"} for town in "z" + "aabbb" * 4]
    table[0]["note"] = "seen once"
    (tmp_path / "folds").write_text("0" * 11 + "1" * 10)
    result = evaluate(table, algorithm=algorithm, fold_file=tmp_path / "folds").to_dict()
    assert dss.learn(table[11:], algorithm=algorithm).decide({"town": "z"}).status == "estimated"
    assert (result["statuses"]["estimated"], result["accuracy"]) == (1, 1)


def arff(tmp_path, rows):
    path = tmp_path / "cases.arff"
    path.write_text("@relation r\n@attribute town {z,a,b}\n@attribute y {p,q}\n@data\n" + rows)
    return path


def test_a_declared_label_is_known_to_every_fold(tmp_path):
    assert evaluate(arff(tmp_path, "z,q\n" + "a,p\nb,q\n" * 10), folds=2).to_dict()["statuses"]["decided"] == 21


def test_a_data_file_with_no_names_declares_no_label(tmp_path):
    (tmp_path / "cases.data").write_text("town,y\nz,q\n" + "a,p\nb,q\n" * 10)
    assert evaluate(tmp_path / "cases.data", folds=2).to_dict()["statuses"]["estimated"] == 1


def test_the_small_end_of_a_curve_brings_no_notice_about_the_rules(tmp_path, caplog):
    evaluate(arff(tmp_path, "a,p,{0.5}\nb,q,{0.5}\n" * 20), folds=2, curve=True)
    assert caplog.messages == []


def test_a_refusal_that_only_a_fold_meets_says_so(tmp_path):
    with pytest.raises(dss.DssError, match="the training rows of fold 2 of 2"):
        evaluate(arff(tmp_path, "a,p,{0}\nb,q\n"))


@pytest.mark.parametrize("step", ["fill_commonest", "bin_numbers"])
def test_a_learned_step_sees_only_the_training_fold(step, tmp_path, monkeypatch):
    table, seen, real = noisy_table(), [], getattr(learner, step)

    def watched(data, *arguments):
        seen.append({size for columns in (data.inputs, data.unlabelled) for c in columns[:1] for size in c.values})
        return real(data, *arguments)

    monkeypatch.setattr(learner, step, watched)
    (tmp_path / "folds").write_text("012" * 30)
    evaluate(table, fold_file=tmp_path / "folds", fill="commonest", bins=4, threads=1)
    everything = {row["size"] for row in table}
    # The first fit only makes the rules that are shown.
    assert seen[1:] == [everything - {row["size"] for row in table[fold::3]} for fold in range(3)]


def test_a_target_of_pure_noise_cannot_be_learned():
    random = np.random.default_rng(1)
    table = [{"a": random.random(), "b": random.random(), "y": "pq"[row % 2]} for row in range(120)]
    model = evaluate(table, algorithm="cart", prune="none", folds=4).models[0]
    assert model.scores.interval[0] < 0.5
    assert (model.by_rule_on, sum(rule.errors for rule in model.by_rule)) == ("training", 0)


def test_results_depend_on_the_seed_and_not_on_the_threads():
    def run(**options):
        return evaluate(noisy_table(), algorithm=["c45", "c45rules"], folds=4, repeats=2, **options).to_dict()["models"]

    assert run(threads=1) == run(threads=5) != run(seed=7)


def test_repeats_are_the_mean_of_their_seeds():
    each = [evaluate(noisy_table(), holdout=True, seed=seed).to_dict() for seed in (4, 5, 6)]
    mean = evaluate(noisy_table(), holdout=True, seed=4, repeats=3).to_dict()
    for key in ("rows", "accuracy", "rules", "cost"):
        assert mean[key] == pytest.approx(np.mean([result[key] for result in each]))


@pytest.mark.parametrize(("share", "tested"), [([], 30), (["0.8"], 18), (["90%"], 9), (["1/2"], 45)])
def test_a_holdout_tests_the_rows_that_it_did_not_learn_from(run_dss, table_file, share, tested):
    result = json.loads(run_dss("evaluate", table_file, "--holdout", *share, "--json").stdout)
    assert result["rows"] == sum(sum(row.values()) for row in result["confusion"].values()) == tested
    assert result["by_rule_on"] == "test"


def test_a_curve_ends_at_the_plain_result():
    plain, result = (evaluate(noisy_table(), folds=3, curve=curve).to_dict() for curve in (False, True))
    curve = result.pop("curve")
    assert [point["rows"] for point in curve] == [3, 6, 12, 24, 36, 48, 60]
    assert result == plain
    assert curve[0]["accuracy"] < curve[-1]["accuracy"] == plain["accuracy"]


def test_a_number_gets_errors_and_no_accuracy():
    table = [{"x": x, "y": x // 10 * 10.5} for x in np.random.default_rng(0).integers(0, 40, 80).tolist()]
    result = evaluate(table, algorithm="cart", folds=3, settings={"folds": 2}).to_dict()
    assert result["mae"] <= result["rmse"] < result["baselines"]["mean"]["rmse"] / 3
    assert (result["accuracy"], result["description"]) == (None, "cart (folds=2)")


def test_an_option_goes_to_the_algorithms_that_have_it(run_dss, table_file):
    done = run_dss("evaluate", table_file, "-a", "c45", "-a", "c45rules", "--prune", "none", "--folds", 2, "--json")
    result = json.loads(done.stdout)
    assert [model["description"] for model in result["models"]] == ['c45 (prune="none")', "c45rules (default options)"]
    assert result["notices"] == ["prune applies only to c45"]


def test_a_notice_is_not_repeated_for_each_fold(caplog):
    evaluate(noisy_table(), fill="commonest", folds=5)
    gaps = sum(row["colour"] is None for row in noisy_table())
    assert caplog.messages == [f"filled {gaps} missing values with the column's commonest value, in colour"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + "1\r\n2\r\n10\r\n" * 30,
        ("021" * 10 + "\n") * 3,
        "0 1 2 " * 30,
        "0,1,2," * 30,
        '"fold 1"\r\n' + "0\r\n1\r\n2\r\n" * 30,
    ],
)
def test_a_fold_file_has_digits_or_numbers_and_covers_rows_with_no_target(tmp_path, text):
    table = noisy_table()
    table[0]["y"] = None
    (tmp_path / "given").write_bytes(text.encode())
    (tmp_path / "plain").write_text(("012" * 30)[1:])
    given, plain = evaluate(table, fold_file=tmp_path / "given"), evaluate(table[1:], fold_file=tmp_path / "plain")
    assert given.models[0].scores == plain.models[0].scores


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("012", "the fold of 3 rows, but the table has 90"),
        ("", "the fold of 0 rows"),
        ("1\nfold\n", "folds.txt:2: 'fold' is not"),
        ("1" * 90, "the same fold"),
    ],
)
def test_a_bad_fold_file_is_named(run_dss, table_file, text, message):
    Path("folds.txt").write_text(text)
    done = run_dss("evaluate", table_file, "--fold-file", "folds.txt")
    assert (done.exit_code, message in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--folds 1", "folds cannot be 1"),
        ("--folds 91", "90 rows cannot fill 91 folds"),
        ("--folds 5 --holdout", "Give one of them"),
        ("--holdout 80", "the share to learn from"),
        ("--holdout 0", "the share to learn from"),
        ("--holdout most", "not a share"),
        ("--holdout 0.999", "none to test on"),
        ("--seed -1", "seed cannot be"),
        ("--threads 0", "threads cannot be"),
        ("--fold-file f --repeats 2", "the same folds"),
        ("--rules r.rules --curve", "as it stands"),
        ("--rules r.rules -a c45", "as it stands"),
        ("-a c45 -a id3 --set depth=2", 'no option "depth"'),
        ("--cost huge=2", 'no class "huge"'),
        ("--report cases.csv", "must end in .html"),
        ("--report nowhere/r.html", "no folder"),
    ],
)
def test_wrong_usage(run_dss, table_file, arguments, message):
    done = run_dss("evaluate", table_file, *arguments.split())
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


def test_folds_that_are_not_in_a_file_are_refused():
    with pytest.raises(dss.DssError, match="the path of a file"):
        evaluate(noisy_table(), fold_file=[0, 1] * 45)


def test_a_tiny_table_has_a_fold_a_row_and_needs_no_numba():
    script = """
import sys
from dss.evaluation.api import evaluate
print(evaluate([{"x": x, "y": x} for x in "abab"], algorithm=["c45", "c45rules"]).method, "numba" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "4-fold cross-validation, seed 1 False\n"


@pytest.mark.parametrize("name", ["iris", "labor", "soybean", "credit-g", "heart-h"])
def test_c45_has_the_accuracy_of_j48_on_the_same_folds(corpus, name):
    with (corpus / "reference/cross-validation.tsv").open() as file:
        expected = {(row["data"], row["learner"]): row["accuracy"] for row in csv.DictReader(file, delimiter="\t")}
    result = evaluate(corpus / f"data/uci/{name}.arff", fold_file=corpus / f"reference/folds/{name}.txt")
    assert 100 * result.accuracy == pytest.approx(float(expected[name, "j48"]), abs=0.006)
