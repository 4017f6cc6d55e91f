#!/usr/bin/env python3
"""Fuzz the C++ scanners, against the general readers, and the saved-result loader, under AddressSanitizer and UBSan.

Builds an instrumented copy of the kernels in a temporary folder. Needs GCC and the nanobind package.
"""

import argparse
import importlib.util
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

NATIVE = Path(__file__).resolve().parent.parent / "detecteval" / "kernels" / "native"


def build(library: Path) -> None:
    import nanobind

    home = Path(nanobind.__file__).parent
    includes = [sysconfig.get_paths()["include"], nanobind.include_dir(), home / "ext/robin_map/include"]
    flags = "-std=c++17 -O1 -g -shared -fPIC -pthread -fvisibility=hidden -fno-strict-aliasing -D_GLIBCXX_ASSERTIONS"
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    sources = [NATIVE / "bindings.cpp", home / "src/nb_combined.cpp"]
    subprocess.run(
        ["g++", *flags.split(), *sanitizers, *(f"-I{path}" for path in includes), *sources, "-o", library], check=True
    )


def fuzz(library: str, seconds: float, seed: int) -> None:
    spec = importlib.util.spec_from_file_location("detecteval.kernels._native", library)
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    import saved_cases
    import scanner_cases as cases

    from detecteval import kernels

    assert kernels.native().__file__ == library
    deadline, rounds, accepted = time.monotonic() + seconds, 0, []
    loaded = []
    while time.monotonic() < deadline:
        rng = random.Random(f"{seed}-{rounds}")
        scored = rng.random() < 0.5
        try:
            text = cases.valid_text(rng, scored)
            assert cases.scanner_accepts(text, scored, rng.choice([64, 1000, 2**18]))
            for _ in range(10):
                with kernels.using_threads(rng.choice([1, 1, 3])):
                    accepted.append(
                        cases.scanner_accepts(cases.mutated(rng, text), scored, rng.choice([64, 1000, 2**18]))
                    )
                    accepted += [cases.table_scanner_accepts(rng), cases.mask_kernel_accepts(rng)]
            loaded.append(saved_cases.loader_accepts(rng, Path(library).parent))
        except Exception as error:
            raise SystemExit(f"disagreement in round {rounds} of seed {seed}: {error!r}") from error
        rounds += 1
    print(
        f"fuzz: {len(accepted):,} inputs in {seconds:g} s, {sum(accepted):,} of them accepted; "
        f"{len(loaded):,} changed saved results, {sum(loaded):,} of them loaded; no fault, no disagreement"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--library", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.library:
        fuzz(options.library, options.seconds, options.seed)
        return 0
    # The sanitizer must be loaded before Python is, and the C++ runtime with it.
    preload = [
        subprocess.check_output(["g++", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    environment = {"LD_PRELOAD": " ".join(preload), "ASAN_OPTIONS": "detect_leaks=0", "DETECTEVAL_KERNELS": "native"}
    with tempfile.TemporaryDirectory() as folder:
        build(library := Path(folder) / "_native.so")
        return subprocess.call([sys.executable, *sys.argv, "--library", library], env=os.environ | environment)


if __name__ == "__main__":
    sys.exit(main())
