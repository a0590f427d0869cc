"""Random elements of Rubik's cube as words in its six faces, by `factor` and by GAP.

GAP draws the elements, evaluates our words, and gives its own by `PreImagesRepresentative`.
"""

import argparse
import subprocess
import time
from statistics import fmean

from cayley import Definition
from cayley.notation.cycles import written
from harness import cold_client, print_table

FACES = "U", "L", "F", "R", "B", "D"
THEIRS = """
cube := Group(U, L, F, R, B, D);;
free := EpimorphismFromFreeGroup(cube);;
for i in [1..{count}] do
  element := Random(cube);
  began := Runtime();
  Print(element, ";", Length(PreImagesRepresentative(free, element)), ";", Runtime() - began, "|");
od;
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gap", help="the program")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--time", type=float, default=1, help="seconds for each")
    asked = parser.parse_args()
    with cold_client() as client:
        moves = client.definition("cube_3:qtm").generators
        cube = Definition({face: moves[face] for face in FACES})
        faces = "".join(f"{face} := {written(list(moves[face]))};;" for face in FACES)

        def gap(script: str) -> str:
            printed = subprocess.check_output(
                [asked.gap, "-q", "-b"], input=faces + script, text=True
            )
            return "".join(printed.replace("\\\n", "").split())

        drawn = [it.split(";") for it in gap(THEIRS.format(count=asked.count)).split("|")[:-1]]
        began = time.monotonic()
        words = [client.factor(cube, element, time=asked.time) for element, *_ in drawn]
        seconds = (time.monotonic() - began) / len(words)
        checks = (f"Print({word} = {it[0]});" for word, it in zip(words, drawn, strict=True))
        right = gap("".join(checks)).count("true")
    their_length, their_time = (fmean(int(it[at]) for it in drawn) for at in (1, 2))
    print_table(
        ["Solver", "Quarter turns", "Seconds each", "Right in GAP"],
        [
            ["`factor`, from cold", fmean(it.length or 0 for it in words), seconds, right],
            ["GAP", their_length, their_time / 1000, ""],
        ],
    )


if __name__ == "__main__":
    main()
