"""Record R's output for the cases of a file that have none yet.

    cd tests && python -m tools.record conformance/extras.cases [--all]

Write a case as `=== name`, `--- R`, its R code, `--- python` and its Python code.
"""

import argparse
from pathlib import Path

from tools.cases import read_cases, run_r


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--all", action="store_true", help="record every case again")
    arguments = parser.parse_args()
    cases = read_cases(arguments.file)
    wanted = [case for case in cases if arguments.all or case.output is None]
    for case, output in zip(
        wanted,
        run_r([f"rm(list = setdiff(ls(), c('num', 'cols')))\n{case.r}" for case in wanted]),
        strict=True,
    ):
        case.output = output
    arguments.file.write_text("".join(map(str, cases)), encoding="utf-8")
    print(f"recorded {len(wanted)} of {len(cases)} cases")


if __name__ == "__main__":
    main()
