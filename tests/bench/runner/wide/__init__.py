"""The wide suite: each feature on a small input, and on one ten times its size."""
