import json
import subprocess
import sys


def test_bench_reports_each_stage_and_leaves_the_state_alone(tmp_path):
    command = ["bench", "--palms", "20", "--json", "--state", tmp_path / "state"]
    result = json.loads(subprocess.check_output([sys.executable, "-m", "device", *command]))
    assert (result["palms"], result["wrong_decisions"]) == (20, 0)
    assert 0 < result["decision_ms"] <= result["p99_ms"]
    assert result["peak_rss_mb"] > 0
    assert {"locate", "veins", "search"} < result["stages_ms"].keys()
    assert not (tmp_path / "state").exists()
