"""The results file: its rows, how they are appended, and how they are found again."""
