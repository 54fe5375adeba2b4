from tests.service.support import ADMIN_TOKEN


def test_the_link_signs_in_and_leaves_no_token_behind(page, server):
    assert page.url == f"{server.url}/"
    assert ADMIN_TOKEN not in server.log
    assert "unsafe" not in server.get("/").headers["content-security-policy"]
