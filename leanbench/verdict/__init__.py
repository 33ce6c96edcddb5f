"""From rows alone to verdicts. Nothing here measures, and nothing here prints."""
