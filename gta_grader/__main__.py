import sys

from gta_grader.cli import main

sys.exit(main())
