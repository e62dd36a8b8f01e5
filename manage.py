#!/usr/bin/env python
from curatorium.site.cli import main

if __name__ == "__main__":
    main()
