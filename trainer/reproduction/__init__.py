"""Both papers' experiments, with the published figures beside ours."""
