"""`python -m bpviz` is the `bpviz` command."""

from bpviz.app.launcher import main

if __name__ == "__main__":
    main()
