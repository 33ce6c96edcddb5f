"""The recipes of docs/django.md, in test runs of their own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, write
from test_docs import runnable

pytestmark = pytest.mark.posix

URLS = """
    from django.urls import path
    from library import views
    urlpatterns = [path("books/", views.list_books), path("authors/", views.count_authors)]
"""


def get_database_settings(engine):
    if engine == "sqlite in memory":
        return {"ENGINE": "django.db.backends.sqlite3"}
    if engine == "sqlite file":
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": "db", "TEST": {"NAME": "test.db"}}
    if not (host := os.getenv("LEANBENCH_TEST_POSTGRES")):
        pytest.skip("needs the socket directory of a PostgreSQL server in LEANBENCH_TEST_POSTGRES")
    name = f"library_{os.getpid()}"
    return {
        "ENGINE": "django.db.backends.postgresql",
        "HOST": host,
        "USER": "postgres",
        "NAME": name,
    }


@pytest.fixture(params=["postgresql", "sqlite file", "sqlite in memory"])
def project(request):
    pytest.importorskip("pytest_django")
    for path, _, code in runnable(ROOT / "docs" / "django.md"):
        write(path, code)
    write("library/__init__.py", "")
    write("urls.py", URLS)
    databases = json.dumps({"default": get_database_settings(request.param)})
    write(
        "settings.py",
        f"ROOT_URLCONF, INSTALLED_APPS, DATABASES = 'urls', ['library'], {databases}",
    )
    return request.param


def replace_in_file(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def run_pytest(*arguments):
    argv = [sys.executable, "-B", "-m", "pytest", "--ds=settings", "--tb=no", "-v", *arguments]
    return subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=600).stdout


def test_each_recipe_names_the_line_in_the_view_under_xdist_and_coverage(project):
    report = run_pytest("-n2", "--cov=library")
    assert "counts more than O(1) at views.py:8: names = [book.author.name" in report
    assert "slower than O(n) at views.py:15: if book.author not in authors:" in report
    assert "0 of 2 claims hold" in report


def test_a_joined_query_passes(project):
    replace_in_file("library/views.py", "objects.all()", "objects.select_related('author')")
    assert "1 of 1 claims hold" in run_pytest("test_queries.py")


@pytest.mark.parametrize("project", ["postgresql", "sqlite file"], indirect=True)
def test_a_prep_that_only_adds_rows_fails_with_that_cause(project):
    for path in ("test_queries.py", "test_time.py"):
        replace_in_file(path, "teardown=delete_books,", "")
    report = run_pytest()
    summary = report[report.index("= leanbench =") :].partition("claims hold")[0]
    assert summary.count("state accumulates between preps") == 2, report
