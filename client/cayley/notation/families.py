"""The cells of the built-in puzzles, which a state in cycles needs before the daemon is asked."""

from cayley.notation import names


def cells(name: str) -> int:
    """0 for a name that is not known."""
    match names.member(name):
        case ("lrx" | "pancake" | "reversals", [n]) | ("topspin", [n, _]):
            return n
        case "burnt_pancake", [n]:
            return 2 * n
        case "cube", [n, *_]:
            return 6 * n * n
        case "wreath", [n, *_] if n >= 3:
            return 2 * n - 2
        case "rings", [a, i, b, j]:
            return max(0, a + b - (1 if i == j == 0 else 2))
        case "globe", [rows, columns]:
            return (rows + 1) * 2 * columns
    return 0


def colours(name: str) -> list[str] | None:
    """The solved labels of a puzzle that has its own."""
    match names.member(name):
        case "cube", [n, *_]:
            return [colour for colour in "ABCDEF" for _ in range(n * n)]
        case "wreath", [n, *_]:
            crossings = 0, (n + 3) // 4
            return ["C" if cell in crossings else "A" for cell in range(n)] + ["B"] * (n - 2)
    return None
