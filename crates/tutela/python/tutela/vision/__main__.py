"""`python3 -m tutela.vision`: a model's length, or lessons embedded again with it."""

import argparse
import sys
from pathlib import Path

from ..command_line import new_file, run
from ..errors import naming
from .embedder import Embedder
from .lessons import Reembedding


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m tutela.vision")
    commands = parser.add_subparsers(dest="command", required=True)
    length = commands.add_parser("length", help="fetch a model, and print its vectors' length")
    again = commands.add_parser("reembed", help="embed the pictures of exported lessons again")
    for command in (length, again):
        command.add_argument("model", help="a name on Hugging Face, or a folder")
        command.add_argument("--device", default="cpu", help="where the model runs, such as cuda")
    again.add_argument("lessons", type=Path, help="an export in JSON Lines")
    again.add_argument("--feature", required=True, help="the vector that the pictures give")
    again.add_argument("--as", dest="renamed", metavar="NAME", help="its name in the new file")
    again.add_argument("--role", help="change only this role's lessons")
    again.add_argument("--skip-missing", action="store_true", help="drop lessons with no picture")
    again.add_argument("--out", type=Path, required=True, help="the lesson file to write")
    return parser


def main() -> None:
    args = _parser().parse_args()
    if args.command == "length":
        print(Embedder(args.model, device=args.device).length)
        return
    with args.lessons.open("rb") as export, new_file(args.out) as out:
        embedder = Embedder(args.model, device=args.device)
        again = Reembedding(
            embedder,
            args.feature,
            renamed=args.renamed,
            role=args.role,
            skip_missing=args.skip_missing,
        )
        with naming(str(args.lessons)):
            out.writelines(again.lines(export))
    print(f"Embedded {again.embedded} pictures, with length = {embedder.length}.", file=sys.stderr)
    if again.skipped:
        print(f"note: left out {again.skipped} lessons that have no picture", file=sys.stderr)


if __name__ == "__main__":
    run(main)
