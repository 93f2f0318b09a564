from commands import sta, sta_json


def test_the_comparison_is_fair_and_has_every_method():
    found = sta_json("clusters", "wine", "--grid", "6x8", "--epochs", "30")
    methods = {method["name"]: method for method in found["methods"]}
    assert len(methods) == 3 * 2 + 5
    assert {method["scored_on"] for method in methods.values()} == {"held-out rows"}
    assert {name for name, m in methods.items() if m["saw_labels"]} == {
        name for name in methods if name.startswith("STA")
    }
    scores = sorted(methods.values(), key=lambda method: method["f1"])
    assert scores[0]["name"].lower() == "random"
    assert min(scores[-1][n] for n in ("precision", "recall", "jaccard", "fowlkes_mallows")) > 0.8


def test_without_a_label_clusters_are_still_described(plants):
    found = sta_json("clusters", plants, "--no-guessed-label", "--k", "3", "--epochs", "30")
    assert found["methods"] == []
    assert sum(cluster["rows"] for cluster in found["clusters"]["kmeans"]) == 120
    assert all("precision" in cluster["description"] for cluster in found["clusters"]["kmeans"])


def test_a_bad_k_exits_2():
    assert sta("clusters", "iris", "--k", "1").exit_code == 2
