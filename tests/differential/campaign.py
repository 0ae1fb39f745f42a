"""Compares vfjit with the C++ compiler in $CXX on random programs. Any outcome but the same numbers fails."""

import argparse
import shlex
import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from .host import Host, Refusal
from .judge import Failure, compare, save, simulate
from .program import generate
from .shrink import shrink

BATCH = 40  # cases that share the compiler's start-up, the headers and the link


def run_batch(options: argparse.Namespace, host: Host, seeds: range) -> list[tuple[int, Failure]]:
    cases = [generate(seed) for seed in seeds]
    failures = []
    for case, wanted in zip(cases, host.answers(cases), strict=True):
        if failure := compare(case, simulate(options.bin, case), wanted):
            failures.append((case.seed, failure))
            if options.keep:
                can_shrink = options.shrink and not isinstance(wanted, Refusal) and failure.kind != "timeout"
                arguments = save(shrink(options.bin, host, case, failure) if can_shrink else case, options.keep)
                (options.keep / f"{case.seed}.sh").write_text(shlex.join([options.bin, *arguments]) + ' "$@"\n')
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 tests/differential", description=__doc__)
    parser.add_argument("--bin", default="target/release/vfjit", metavar="PATH", help="the vfjit command")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the seed of the first case")
    parser.add_argument("--cases", type=int, default=200, metavar="N", help="how many cases to run")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="how many batches to run at once")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save each case that fails here")
    parser.add_argument("--shrink", action="store_true", help="make the cases that are kept smaller")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the compiler's answers here")
    options = parser.parse_args()
    if options.seed < 0 or options.cases < 1 or options.jobs < 1:
        parser.error("--seed must be at least 0, and --cases and --jobs at least 1")
    if options.shrink and not options.keep:
        parser.error("--shrink needs --keep")
    if not shutil.which(options.bin):
        parser.error(f"cannot run {options.bin}")
    try:
        host = Host(options.cache)
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(str(error))

    seeds = range(options.seed, options.seed + options.cases)
    batches = [seeds[first : first + BATCH] for first in range(0, len(seeds), BATCH)]
    kinds: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for failures in pool.map(partial(run_batch, options, host), batches):
            for seed, failure in failures:
                kinds[failure.kind] += 1
                print(f"seed {seed}: {failure.kind}: {failure.detail}", flush=True)
    counts = [f"{len(seeds) - kinds.total()} agree", *(f"{count} {kind}" for kind, count in kinds.most_common())]
    print(f"{len(seeds)} cases: {', '.join(counts)}")
    return 1 if kinds else 0
