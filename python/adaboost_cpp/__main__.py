"""``python -m adaboost_cpp``."""

import sys

from adaboost_cpp._cli import main

if __name__ == "__main__":
    sys.exit(main())
