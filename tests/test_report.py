"""The report, in a real browser."""

import random
import shutil
from pathlib import Path

import pytest
from ways import spelled

from fpm_sql import Baskets, InputError

HOSTILE = [
    "</script><script>document.title='x'</script>",
    '<img src=x onerror="alert(1)">',
    "<b>$x</b>",
]
SHOP = {"basket": "order_id", "item": "product"}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser):
    """Open a page. It may log no error, open no dialog and ask for nothing."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 1000}), []
    page.on("console", lambda said: said.type in ("error", "warning") and faults.append(said.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda asked: asked.url.endswith("/page.html") or faults.append(asked.url))

    def opened(html):
        Path("page.html").write_text(html, encoding="utf-8")
        page.goto(Path("page.html").absolute().as_uri())
        return page

    yield opened
    page.close()
    assert faults == []


def drawn(page):
    page.wait_for_selector("body[data-drawn=true]")
    return page


def column(page, place):
    return page.locator(f"tr.rule td:nth-child({place})").all_inner_texts()


def click_centre(page, locator):
    """Plotly hears the mouse on a layer above its marks."""
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(200)  # Plotly looks for the nearest mark only so often
    page.mouse.down()
    page.mouse.up()
    page.wait_for_selector("#chosen:visible")


@pytest.mark.browser
def test_search_sort_and_click(show, shop):
    baskets = Baskets(shop, **SHOP)
    page = drawn(show(baskets.report(min_count=50).html))
    varied = baskets.rules(min_count=50, varied=20).to_arrow()
    assert column(page, 3) == [f"{count:,}" for count in varied["count"].to_pylist()]

    page.fill("#search", "GIN lime")
    expected = baskets.rules(min_count=50, containing=["gin", "limes"]).to_arrow()
    page.click("th[data-column=count] button")
    assert list(map(int, column(page, 3))) == sorted(expected["count"].to_pylist(), reverse=True)
    page.click("th[data-column=count] button")
    assert list(map(int, column(page, 3))) == sorted(expected["count"].to_pylist())

    page.click("#reset")
    page.fill("#least-confidence", "90")
    assert page.inner_text("#shown").startswith(
        f"{len(baskets.rules(min_count=50, min_confidence=0.9))} of"
    )

    for mark in ("#graph .point", "#top-items .point"):
        page.click("#reset")
        click_centre(page, drawn(page).locator(mark).first)
        item = page.inner_text("#chosen").removesuffix(" ✕")
        assert page.inner_text("#shown").startswith(
            f"{len(baskets.rules(min_count=50, containing=item))} of"
        )

    page.click("#reset")
    click_centre(page, drawn(page).locator("#scatter .point").last)
    assert len(column(page, 3)) < 20
    assert f"{varied['lift'][0].as_py():.2f}" in column(page, 6)

    page.click("summary")
    assert "SELECT" in page.inner_text("#sql")


@pytest.mark.browser
def test_a_rule_reads_as_a_sentence_and_names_stay_text(show):
    first, second, third = HOSTILE
    baskets = [[first, second]] * 3 + [[first], [third], [third]]
    page = drawn(show(Baskets(baskets).report(min_count=2, consequent=second).html))
    page.click("tr.rule td.number")
    assert page.inner_text(".sentence") == (
        f"Of the 4 baskets with {first}, 3 (75.0%) also have {second}. Of all 6 baskets, "
        "3 (50.0%) do, so it is 1.50 times as likely."
    )
    assert f"{third} " in page.locator("#top-items .ytick").all_text_contents()
    assert page.title() != "x"


@pytest.mark.browser
def test_more_rules_than_a_page_holds_at_the_width_of_a_phone(show):
    chance = random.Random(1)
    baskets = Baskets([[item for item in range(12) if chance.random() < 0.5] for _ in range(400)])
    page = show(baskets.report(min_count=10).html)
    page.set_viewport_size({"width": 375, "height": 700})
    assert f"of the {len(baskets.rules(min_count=10)):,} rules: the varied" in drawn(
        page
    ).inner_text("#choice")
    page.uncheck("#varied")
    assert len(column(drawn(page), 3)) == 50
    page.click("#more")
    assert len(column(page, 3)) == 250
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.browser
def test_groups_no_rules_and_a_notebook(show, shop):
    page = show(
        Baskets(shop, **SHOP)
        .report(min_count=50, by="store", value="quantity", measures="all")
        .html
    )
    page.select_option("#group", "south")
    assert set(column(page, 1)) == {"south"}
    assert drawn(show(Baskets([[]]).report().html)).inner_text("#shown") == "No rule matches."
    cell = Baskets(spelled("ab*3 c")).report()._repr_html_()
    frame = show(f'<link rel="icon" href="data:,">{cell}').frame_locator("iframe")
    frame.locator("body[data-drawn=true]").wait_for()
    assert frame.locator("tr.rule").count() == 1


def test_the_command_writes_one_file_and_replaces_nothing(cli, shop):
    command = ["report", shop, "--basket", "order_id", "--item", "product", "--min-count", 100]
    assert "Wrote report.html" in cli(*command).stderr
    assert "tonic water" in Path("report.html").read_text(encoding="utf-8")
    assert "--replace" in cli(*command, status=2).stderr
    with pytest.raises(InputError, match=r"must end in \.html"):
        Baskets(shop, **SHOP).report(output=shop, replace=True)
