"""The country probe, CVQA, MaRVL, and lmms-eval's logs."""
