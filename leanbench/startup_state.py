"""The interpreter's state when leanbench was imported, which precedes a test's patches."""

import builtins
import os
import sys

NAMESPACES = {"builtins": dict(vars(builtins)), "sys": dict(vars(sys))}
IMPORT_PATH = [os.path.abspath(entry) for entry in sys.path]
PACKAGE_DIRECTORY = os.path.dirname(__file__)
ENVIRONMENT = dict(os.environ)
