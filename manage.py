#!/usr/bin/env python
import sys

from catchup.server.management import manage

if __name__ == "__main__":
    manage(sys.argv)
