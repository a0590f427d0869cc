"""The page's files, and the calls behind it."""

import base64
import math
import tempfile
import threading
from collections.abc import Awaitable, Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from cayley import BadInput, CayleyError, Client, JobInfo, Row, plots, sets
from cayley.web.following import MOST_FOLLOWED, Following

ROWS_A_PAGE, MOVES_AROUND = 25, 60
MOST_BYTES = 400 << 20
BESIDE = "sample_submission", "puzzle_info", "graphs_info"
"""The files that go with a problem set."""

Fields = dict[str, Any]


class Calls:
    """Each takes the fields of a request's path, query and body. Any thread may call them."""

    def __init__(self, client: Client) -> None:
        self._client, self._following = client, Following(client)
        self._set = lru_cache(MOST_FOLLOWED)(lambda job: sets.SetJob(client, job))
        self._posed: dict[str, Row] = {}
        """The problems of the solves that the page has begun."""
        self._reading, self._drawing = threading.Lock(), threading.Lock()

    def choices(self, _: Fields) -> Fields:
        examples = sorted(it.example for it in self._client.families())
        methods = [it.name for it in self._client.methods() if it.name != "shorten"]
        return {"puzzles": examples, "methods": methods}

    def jobs(self, _: Fields) -> Fields:
        now, listed = self._client.status(), self._client.jobs()
        memory = f"{now.memory_used / 2**30:.1f} of {now.memory_limit / 2**30:.1f} GiB"
        return {"daemon": f"{now.threads} cores, {memory}", "jobs": list(map(_job, listed[::-1]))}

    def scramble(self, asked: Fields) -> Fields:
        return {"state": " ".join(self._client.scramble(str(asked["puzzle"]), time=30)[0])}

    def solve(self, asked: Fields) -> Fields:
        puzzle, text = str(asked["puzzle"]).strip(), str(asked["state"])
        state = self._client.play(puzzle, text) if asked.get("scramble") else text
        job = self._client.solve_detached(puzzle, state, **_settings(asked))
        self._posed[job] = Row(puzzle, state)
        return {"id": job}

    def batch(self, asked: Fields) -> Fields:
        with tempfile.TemporaryDirectory(prefix="cayley-") as folder:
            paths = [Path(folder, Path(str(name)).name) for name in asked["files"]]
            for path, content in zip(paths, asked["files"].values(), strict=True):
                path.write_bytes(base64.b64decode(content))
            if len(own := [it for it in paths if not it.name.lower().startswith(BESIDE)]) != 1:
                raise BadInput("drop one problem set, and perhaps its sample and its puzzle_info")
            puzzle = str(asked.get("puzzle", "")).strip() or None
            try:
                return {"id": sets.submit(self._client, own[0], puzzle, **_settings(asked))}
            except BadInput as error:
                raise BadInput(str(error).replace(f"{folder}/", "")) from None

    def job(self, asked: Fields) -> Fields:
        listed = (it for it in self._client.jobs() if it.id == asked["job"])  # with no note
        info = next(listed, None) or self._client.job(asked["job"])
        return _job(info) | self._following[info.id].summary()

    def rows(self, asked: Fields) -> Fields:
        followed, rows = self._following[asked["job"]], self._rows(asked["job"])
        first, shown = max(0, int(asked.get("first", 0))), []
        for index in range(first, min(len(rows), first + ROWS_A_PAGE)):
            moves, result = followed.moves(index), followed.results.get(index)
            told = (result.lower_bound, result.outcome) if result else (None, "")
            shown.append([index, rows[index].id, None if moves is None else len(moves), *told])
        return {"rows": shown, "page": ROWS_A_PAGE}

    def path(self, asked: Fields) -> Fields:
        """The moves about one step."""
        followed, row = self._following[asked["job"]], int(asked["row"])
        moves, result = followed.moves(row), followed.results.get(row)
        first = max(0, int(asked.get("step", 0)) - MOVES_AROUND)
        return {
            "length": None if moves is None else len(moves),
            "first": first,
            "moves": (moves or [])[first : first + 3 * MOVES_AROUND],
            "outcome": ": ".join(filter(None, [result.outcome, result.reason])) if result else "",
            "drawn": moves is not None and self._problem(asked) is not None,
        }

    def picture(self, asked: Fields) -> Response:
        moves = self._following[asked["job"]].moves(int(asked["row"]))
        if moves is None or (row := self._problem(asked)) is None:
            raise BadInput("there is no path to draw")
        state = self._client.play(row.puzzle, moves[: int(asked["step"])], row.state)
        with self._drawing:  # matplotlib serves one thread at a time
            return Response(plots.state(row.puzzle, state).png(), media_type="image/png")

    def cancel(self, asked: Fields) -> Fields:
        return _job(self._client.cancel(asked["job"]))

    def submission(self, asked: Fields) -> Response:
        """Of a job that has ended, whole. Of one that runs, with the best paths so far."""
        job, followed = asked["job"], self._following[asked["job"]]
        if self._client.job(job).state in ("queued", "running"):
            paths = {row: followed.moves(row) for row in list(followed.paths)}
        else:
            results = self._client.result(job)
            paths = dict(enumerate(it.moves for it in results)) if isinstance(results, list) else {}
        with tempfile.TemporaryDirectory(prefix="cayley-") as folder:
            file = Path(folder, "submission.csv")
            self._set(job).save(file, {row: it for row, it in paths.items() if it is not None})
            named = {"content-disposition": f"attachment; filename={file.name}"}
            return Response(file.read_bytes(), headers=named, media_type="text/csv")

    def _rows(self, job: str) -> list[Row]:
        with self._reading:
            return self._set(job).rows

    def _problem(self, asked: Fields) -> Row | None:
        if asked.get("kind") != "batch":
            return self._posed.get(asked["job"])
        row = self._rows(asked["job"])[int(asked["row"])]
        return row if row.puzzle else None


def _settings(asked: Fields) -> Fields:
    time = float(asked["time"]) if asked.get("time") else None
    return {"method": str(asked.get("method", "auto")), "time": time}


def _job(info: JobInfo) -> Fields:
    seconds = info.seconds if math.isfinite(info.seconds) else None
    return info._asdict() | {"note": None, "seconds": seconds}


def _endpoint(
    call: Callable[[Fields], Fields | Response],
) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        try:
            body = {}
            if request.method == "POST":
                if int(request.headers["content-length"]) > MOST_BYTES:
                    raise BadInput(f"the page takes {MOST_BYTES >> 20} MiB: use `cayley batch`")
                body = await request.json()
            reply = await run_in_threadpool(
                call, {**request.query_params, **body, **request.path_params}
            )
        except CayleyError as error:
            return JSONResponse({"error": str(error)}, 400 if isinstance(error, BadInput) else 502)
        except (ValueError, LookupError, TypeError, AttributeError, OSError) as error:
            return JSONResponse({"error": f"the request is wrong: {error!r}"}, 400)
        return reply if isinstance(reply, Response) else JSONResponse(reply)

    return answer


def application(client: Client, token: str) -> Starlette:
    calls = Calls(client)
    gets = {"choices": calls.choices, "jobs": calls.jobs, "jobs/{job}": calls.job}
    parts = calls.rows, calls.path, calls.picture, calls.submission
    posts = {it.__name__: it for it in (calls.scramble, calls.solve, calls.batch)}
    routes = [
        *(Route(f"/api/{path}", _endpoint(it)) for path, it in gets.items()),
        *(Route(f"/api/jobs/{{job}}/{it.__name__}", _endpoint(it)) for it in parts),
        *(Route(f"/api/{path}", _endpoint(it), methods=["POST"]) for path, it in posts.items()),
        Route("/api/jobs/{job}/cancel", _endpoint(calls.cancel), methods=["POST"]),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])
