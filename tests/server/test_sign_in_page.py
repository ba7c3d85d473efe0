from playwright.sync_api import expect


def test_the_sign_in_page_says_how_to_get_a_link(hub, open_page):
    page = open_page(hub, "/sign-in")
    expect(page.get_by_text("catchup user link NAME")).to_be_visible()


def test_a_page_opened_for_a_person_is_signed_in(page):
    assert page.request.get("/sign-in", max_redirects=0).status == 302
