from replay.bench.generated import Size, generate


def test_a_generated_repository_makes_check_read_its_history(library, tmp_path):
    planted = generate(tmp_path / "shop", Size(files=30, commits=20, guides=2))
    proved = [finding for finding in library.check([tmp_path / "shop"]).findings if finding.label is None]
    assert len(proved) == planted
    assert {finding.claim for finding in proved} >= {"scripts/seed_1.sh", "Legacy1Gateway"}
    assert all("days ago" in finding.evidence[0].detail for finding in proved)
