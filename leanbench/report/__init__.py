"""Reports, one module a format. Each has `render(report)`, yields text, and computes nothing."""

FORMATS = ("text", "json", "markdown", "junit", "html")
EXPORTS = ("csv", "hyperfine", "github-action-benchmark")
