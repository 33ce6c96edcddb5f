import sys

from leanbench.cli import main

sys.exit(main())
