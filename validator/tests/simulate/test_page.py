"""The pages in Chromium. Each test also fails on a script error or on any request but the page's own."""

import os
import re
import shutil

import pytest

from cronproof.cli import main

TEXTBOOK = ["--schedule=*/3 * * * *", "--duration=5m", "--for=30m", "--compare", "--grace=15m"]
MARKUP = '</script><!--<script><img src="x" onerror="document.title=1"><b id="injected">&amp; $data</b>'


def unavailable(reason):
    if os.environ.get("CRONPROOF_REQUIRE_ALL"):
        pytest.fail(f"{reason}, and CRONPROOF_REQUIRE_ALL is set")
    pytest.skip(reason)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        unavailable("there is no Chromium on PATH")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ModuleNotFoundError:
        unavailable("Playwright is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def show(browser, tmp_path):
    page, problems, path = (
        browser.new_page(viewport={"width": 1200, "height": 1200}),
        [],
        tmp_path / "page.html",
    )
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def show(*arguments):
        assert main(["simulate", "--from=2027-01-04", f"--output={path}", *map(str, arguments)]) == 0
        page.goto(path.as_uri())
        page.wait_for_selector("#rows svg")
        return page

    yield show
    page.close()
    assert not problems


def cells(page, row):
    return page.locator("#runs tbody tr").nth(row).locator("td").all_inner_texts()


def test_the_comparison(show, expect):
    page = show(*TEXTBOOK)
    drawn = page.eval_on_selector_all(
        "#rows .row",
        """rows => rows.map(row => Object.fromEntries([...row.querySelectorAll('[data-outcome]')].map(
            path => [path.dataset.outcome, path.getAttribute('d').split('M').length - 1])))""",
    )
    two_strokes = 2
    assert drawn == [
        {"on time": 1, "overlapping": 9},
        {"on time": 2, "late": 4, "skipped": 4 * two_strokes},
        {"replaced": 10},
    ]
    assert cells(page, 1)[:4] == ["2027-01-04 00:06", "00:08", "00:13", "late by 2m"]

    page.get_by_role("button", name="Replace").click()
    expect(page.locator("#facts")).to_contain_text("CronJobOverdue fires at Mon 2027-01-04 00:18 UTC")

    bar = page.locator('#rows [data-outcome="on time"]').first.bounding_box()
    page.mouse.move(bar["x"] + 5, bar["y"] + 5)
    expect(page.locator("#tooltip")).to_contain_text("Slot 2027-01-04 00:03: on time")
    page.mouse.down()
    page.mouse.move(bar["x"] + bar["width"], bar["y"] + 5)
    page.mouse.up()
    expect(page.locator("#range")).to_contain_text("2027-01-04 00:03:")
    expect(page.locator("#shown")).to_have_text("1 to 2 of 2 in view")


def luminance(colour):
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_light_dark_and_without_colour(show):
    faults = ["--fail=1h", "--hang=2h", "--fail=3h", "--outage=181m..200m", "--backoff-limit=1"]
    page = show(*TEXTBOOK, "--for=4h", "--active-deadline=15m", *faults)

    def colours(selector, name):
        found = page.eval_on_selector_all(selector, f"all => all.map(each => getComputedStyle(each).{name})")
        assert found
        return map(luminance, found)

    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        [card] = colours("#timeline", "backgroundColor")
        assert (card > 0.5) == (scheme == "light")
        for selector, name, least in (
            ("h1, th, .hint", "color", 4.5),
            ("#legend [data-outcome]", "stroke", 3),
        ):
            for ink in colours(selector, name):
                assert (max(ink, card) + 0.05) / (min(ink, card) + 0.05) >= least
    assert page.locator("#legend [data-outcome]").count() == 7
    patterns = page.eval_on_selector_all("pattern path", "all => all.map(each => each.getAttribute('d'))")
    assert len(set(patterns)) == len(patterns) == 7


@pytest.mark.parametrize("others", [0, 1])
def test_markup_in_a_manifest_stays_text(show, expect, saved, cronjob, others):
    annotations = {
        "description": MARKUP,
        MARKUP: "key",
        "kubectl.kubernetes.io/last-applied-configuration": "hunter2",
    }
    page = show(saved(cronjob(MARKUP, annotations=annotations), *[cronjob()] * others))
    expect(page.locator("#facts dd", has_text=MARKUP).last).to_have_text(MARKUP)
    expect(page.locator("#facts dt").last).to_have_text(MARKUP)
    expect(page.locator("#selected" if others else "h1")).to_have_text(MARKUP)
    assert page.locator("img, #injected").count() == 0
    assert "hunter2" not in page.content()


def test_a_thousand_jobs(show, expect, saved, cronjob):
    jobs = (
        cronjob(f"job-{index}", f"0 {index % 4} * * *", requests={"cpu": "100m"}) for index in range(1000)
    )
    page = show(saved(*jobs), "--duration=job-999=25h", "--for=2d")
    expect(page.locator(".peak strong")).to_have_text(["251", "25.1 cores", "0 MiB"])
    assert page.locator("#rows svg").count() < 100, "rows out of sight are not drawn"

    page.check("#troubled")
    expect(page.locator("#rows .row:visible")).to_have_text(["job-999"])
    expect(page.locator('#rows .row:visible [data-outcome="overlapping"]')).to_be_visible()
    page.uncheck("#troubled")
    page.fill("#filter", "job-77")
    expect(page.locator("#matches")).to_contain_text("11 of 1,000")
    page.get_by_role("button", name="job-777").click()
    assert cells(page, 0)[0] == "2027-01-04 01:00"


def test_suggestions(show, expect, saved, cronjob):
    page = show(saved(cronjob("a"), cronjob("b")))
    expect(page.locator("#moves td")).to_have_text(
        ["a", "0 * * * *", "1 * * * *", "At minute 1 of every hour"]
    )
    page.locator(".peak").first.click()
    expect(page.locator("#range")).to_contain_text("00:30 to 02:30")


def test_one_bad_run_in_a_year_shows_in_the_jobs_zone(show, expect):
    year = ["--schedule=*/15 * * * *", "--zone=Europe/Berlin", "--for=365d"]
    page = show(*year, "--hang=2027-07-01T12:00", "--active-deadline=10m")
    expect(page.locator("#rows svg text")).to_have_text(["35,039 on time", "1 timed out"])
    page.click("#next")
    expect(page.locator("#shown")).to_have_text("51 to 100 of 35,040 in view")
    page.select_option("#outcome", "timed out")
    assert cells(page, 0)[:4] == ["2027-07-01 12:00", "12:00", "12:10", "timed out"]


def test_an_empty_window(show, expect):
    expect(show("--schedule=@monthly").locator("#rows")).to_contain_text("No slot falls in the window")
