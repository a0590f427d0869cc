"""The page of `cayley web`, in a real browser."""

import http.client
import shutil
from urllib.parse import urlsplit

import pytest
from selenium.webdriver import Chrome, ChromeOptions, ChromeService
from selenium.webdriver.support.select import Select

from daemons import endless, eventually, rings, write_rows

MARKUP = "<img/src=x/onerror=document.title=1>"


@pytest.fixture(scope="module")
def url(home):
    process = home.start("web")
    yield process.stdout.readline().strip()
    process.terminate()
    assert "Traceback" not in process.communicate()[1]


@pytest.fixture(scope="module")
def browser():
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in "headless", "no-sandbox", "no-proxy-server", "disable-background-networking":
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with Chrome(options, ChromeService(shutil.which("chromedriver"))) as chrome:
        yield chrome


class Page:
    def __init__(self, browser):
        self.browser = browser

    def __getattr__(self, id):
        return self.browser.find_element("id", id)

    def pose(self, puzzle, state, method="auto", moves=False):
        self.puzzle.send_keys(puzzle)
        self.state.send_keys(state)
        Select(self.method).select_by_visible_text(method)
        if moves:
            self.scramble.click()
        self.solve.click()

    def shows(self, id, text):
        eventually(lambda: text in getattr(self, id).text)

    def script(self, expression):
        return self.browser.execute_script(f"return {expression}")


@pytest.fixture
def page(browser, url):
    browser.get("about:blank")
    browser.set_window_size(1280, 900)
    browser.get(url)
    (opened := Page(browser)).shows("method", "auto")
    return opened


@pytest.mark.parametrize("puzzle", ["3x3x3", "megaminx"])
def test_a_pasted_state_is_solved_and_stepped_through(page, puzzle):
    page.pose(puzzle, "R U F2", moves=True)
    page.shows("place", "0 of 3 · optimal")
    assert page.moves.text.endswith("U' R'")
    page.on.click()
    page.shows("place", "1 of 3")
    drawn = "picture.src.includes('step=1') && picture.complete && picture.naturalWidth"
    eventually(lambda: page.script(drawn))


def test_the_rounds_of_ici_are_seen_to_meet(page):
    page.pose("topspin_12/4", "7 2 9 0 5 11 3 8 1 10 6 4", "ici")
    page.shows("rounds", "they met in round")
    assert page.lengths.is_displayed()


def test_a_job_of_another_client_is_followed_and_cancelled(page, client, url):
    page.browser.get(f"{url}#{(job := endless(client))}")
    eventually(page.lengths.is_displayed)
    page.cancel.click()
    page.shows("facts", "cancelled")
    assert client.job(job).state == "cancelled"


def test_a_dropped_set_gives_a_submission(page, cayley, url, tmp_path):
    file = write_rows(tmp_path / "test.csv", rings(30, size=6))
    page.puzzle.send_keys("lrx")
    page.files.send_keys(str(file))
    page.shows("facts", "done")
    page.shows("facts", "30 of 30 solved")
    page.later.click()
    eventually(lambda: len(page.rows.text.splitlines()) == 5)
    page.rows.find_element("tag name", "tr").click()
    page.shows("place", "optimal")
    (tmp_path / "got.csv").write_bytes(get(page.download.get_attribute("href"))[1])
    assert "30 of 30 solved" in cayley("verify", file, tmp_path / "got.csv", "--puzzle=lrx").stdout


def test_users_text_stays_text(page, tmp_path):
    page.pose("lrx_3", "<hr>", moves=True)
    page.shows("error", "<hr>")
    (file := tmp_path / "test.csv").write_text(f'id,permutation\n{MARKUP},"1,0,2"\n')
    page.puzzle.clear(), page.puzzle.send_keys("lrx"), page.files.send_keys(str(file))
    page.shows("rows", MARKUP)
    assert page.script("[document.title, document.images.length]") == ["cayley", 1]


def test_a_narrow_window_needs_no_sideways_scrolling(page):
    page.pose("pancake_9", "3 5 0 2 8 4 1 7 6")
    page.shows("place", "optimal")
    metrics = {"width": 340, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    assert page.script("document.documentElement.scrollWidth") <= 340
    page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def get(url, **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request("GET", f"{parts.path}?{parts.query}", headers=headers)
    with connection.getresponse() as response:
        answer = response.status, response.read()
    connection.close()
    return answer


def test_only_the_page_itself_is_answered(url):
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    assert get(f"{url}api/jobs", Origin=f"http://{parts.netloc}")[0] == 200
    assert get(f"{url}api/jobs", Origin="http://example.invalid")[0] == 403
    assert get(f"{url}api/jobs", Origin="null")[0] == 403
    assert get(f"{url}api/jobs", Host=f"example.invalid:{parts.port}")[0] == 403
    for path in "", "api/jobs", f"{parts.path[1:-2]}/api/jobs":
        assert get(f"http://{parts.netloc}/{path}")[0] == 403


def test_a_port_in_use_is_named(home, url):
    run = home.run("web", "--port", urlsplit(url).port)
    assert (run.returncode, "cannot listen on port" in run.stderr) == (2, True)
