import math

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from support import clouds, opened, quickly

import excel_nn
from excel_nn.xlsx import Package


def test_the_lesson_classifies_its_unknown_sample_as_class_2(built, engine):
    book = opened(engine, built("rbf").path)
    assert book.values("unknown_sample") == [4.5, 3]
    assert book.values("predicted_class") == [2]
    samples, sigma = np.reshape(book.values("samples"), (19, 2)), book.values("sigma")[0]
    by_hand = [0, 0, 0]
    for (x, y), number in zip(samples, book.values("sample_classes"), strict=True):
        by_hand[int(number) - 1] += math.exp((math.cos(math.atan2(y, x) - math.atan2(3, 4.5)) - 1) / sigma**2)
    assert book.values("class_sums") == pytest.approx(by_hand, abs=1e-9)
    assert by_hand[1] > by_hand[0] > 0.1 > 0.001 > by_hand[2]


def test_the_lessons_functions_are_the_ones_used(built):
    package = Package.open(built("rbf").path)

    def formula(name):
        area = package.area(name)
        return dict(package.formulas(area.sheet))[area.top, area.left]

    used = {"activations": "EXP(", "class_sums": "SUMIF(", "winner_number": "MATCH(", "predicted_class": "OFFSET("}
    assert all(function in formula(name) for name, function in used.items())
    assert any("SQRT(" in text for _, text in package.formulas("Neurons"))


def test_far_from_every_sample_the_nearest_class_still_wins(built, engine):
    book = opened(engine, built("rbf-line").path, samples=range(10))
    for position, label in [(1e6, "kind 1"), (-1e6, "kind 0")]:
        book.set("unknown_sample", position)
        assert book.values("class_sums") == [0, 0]
        assert book.values("predicted_class") == [label]


def test_a_true_tie_is_shown_as_a_tie(built, engine):
    book = opened(engine, built("rbf-line").path, samples=[n / 10 for n in range(10)], unknown_sample=0.45)
    assert book.values("predicted_class") == ["Tie"]


@pytest.mark.parametrize("wobble", [0, 1e-200])
def test_a_feature_retyped_as_a_constant_is_ignored(built, engine, wobble):
    samples = [[x, wobble * (x % 2)] for x in range(6)]
    book = opened(engine, built("rbf-map").path, samples=samples, unknown_sample=[4, 0])
    assert book.values("predicted_class") == ["kind 1"]
    assert list(book.errors()) == []


def test_a_point_with_no_direction_gets_a_message(built):
    book = quickly(built("rbf").path, unknown_sample=[0, 0])
    assert "all zeros" in book.values("self_check")[0]
    assert book.values("inputs_ok") == [0]


def test_the_map_shows_what_typing_that_point_would_give(built):
    book = quickly(built("rbf").path)
    tiles = np.reshape(book.values("decision_map"), (17, 17))
    # The samples span 0.5 to 7 and 1.5 to 6.5, one tile in from the edges.
    for point, tile in [((0.5, 6.5), tiles[1, 1]), ((7, 6.5), tiles[1, 15]), ((7, 1.5), tiles[15, 15])]:
        book.set("unknown_sample", point)
        assert book.values("predicted_class") == [tile]
    assert {tiles[1, 1], tiles[1, 15], tiles[15, 15]} == {1, 2, 3}


@pytest.mark.parametrize(("load", "least"), [(load_iris, 0.95), (load_wine, 0.97)])
def test_leave_one_out_accuracy_is_scikit_learns(tmp_path, load, least):
    samples, numbers = load(return_X_y=True)
    np.savetxt(tmp_path / "table.csv", np.column_stack([samples, numbers]), "%.10g", ",")
    findings = excel_nn.build("rbf", tmp_path, data=tmp_path / "table.csv").findings

    def kernel(distances):
        return np.exp((distances.min() ** 2 - distances**2) / (2 * findings["sigma"] ** 2))

    scaled, right = scale(samples), 0
    for held in range(len(samples)):
        voters = KNeighborsClassifier(len(samples) - 1, weights=kernel)
        voters.fit(np.delete(scaled, held, axis=0), np.delete(numbers, held))
        right += voters.predict(scaled[[held]])[0] == numbers[held]
    assert findings["leave_one_out_accuracy"] == right / len(samples) >= least


def test_awkward_labels_come_back_as_typed(tmp_path, engine):
    labels = ["c*", "cat", "=1+1", ">5", "#REF", "007"]
    rows = [f"{10 * n + shift},{n},{label}" for n, label in enumerate(labels) for shift in (0, 1)]
    (tmp_path / "table.csv").write_text(
        "\n".join(["=width,depth,height,kind", *(f"{n % 2},{row}" for n, row in enumerate(rows))])
    )
    book = opened(engine, excel_nn.build("rbf", tmp_path, data=tmp_path / "table.csv", sigma=0.2).path)
    for n, label in enumerate(labels):
        book.set("unknown_sample", [0, 10 * n, n])
        assert book.values("predicted_class") == [label]


def test_typing_a_new_row_in_libreoffice_names_its_class(built, libreoffice):
    package = Package.open(built("rbf-crowd").path)
    samples, labels = clouds(4, 3, 25)
    libreoffice.open(package)
    for label in range(3):
        libreoffice.set(package.area("unknown_sample"), [[value] for value in samples[labels == label].mean(axis=0)])
        assert libreoffice.read(package.area("predicted_class")) == [[f"kind {label}"]]


def test_the_workbook_holds_no_path_and_no_unused_column(tmp_path):
    source = tmp_path / "private-folder" / "private-name.csv"
    source.parent.mkdir()
    source.write_text(
        "owner,salary,size,kind\nAsecret,98761,1,a\nBsecret,98762,2,a\nCsecret,98763,8,b\nDsecret,98764,9,b\n"
    )
    package = Package.open(excel_nn.build("rbf", tmp_path, data=source, features=["size"]).path)
    everything = b"".join(package.parts.values())
    assert b"size" in everything
    assert [
        word for word in (b"private-", b"secret", b"owner", b"salary", b">98761<", b"98761.0") if word in everything
    ] == []


def test_many_features_and_classes(tmp_path):
    rng = np.random.default_rng(0)
    centres = 5 * rng.normal(size=(30, 60))
    samples = np.repeat(centres, 3, axis=0) + rng.normal(size=(90, 60))
    keys = {"samples": samples, "classes": np.repeat(range(101, 131), 3), "unknown_sample": centres[17]}
    assert quickly(excel_nn.build("rbf", tmp_path, scaling="standard", **keys).path).values("predicted_class") == [118]


def test_the_switch_lets_the_nearest_sample_vote_loudest(built):
    book = quickly(built("rbf").path)
    samples = np.reshape(book.values("samples"), (-1, 2))

    def loudest():
        return samples[np.argmax(book.values("activations"))].tolist()

    assert loudest() == [7, 5]
    book.set("comparison", "distance")
    assert loudest() == [5, 2.5]
    book.set("distance_sigma", 0.001)
    book.set("unknown_sample", [0.5, 60])
    assert (book.values("class_sums"), book.values("predicted_class")) == ([0, 0, 0], [3])
