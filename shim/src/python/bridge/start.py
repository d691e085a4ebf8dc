"""Starts the bridge. Any Python can read this file, so that an old one can say that it is too old."""

import sys

OLDEST = (3, 6)

if __name__ == "__main__":
    if tuple(sys.version_info) < OLDEST:
        sys.exit("brine needs Python 3.6 or later, and this is " + sys.version.split()[0])
    from brine_bridge.serve import serve

    serve()
