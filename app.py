"""`python app.py` starts the dashboard; it takes the options of `sta serve`."""

import sys

from sta_explorer.cli import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
