import dss


def test_each_listed_format_is_a_download_of_what_python_returns(start, loans):
    service, rules = start(), dss.load(loans)
    listed = service.get("/v1/exporters").json["exporters"]
    assert [each["name"] for each in listed][:2] == ["sql", "python"]
    for each in listed:
        reply = service.get(f"/v1/rulesets/loans/export?to={each['name']}")
        assert reply.headers["content-disposition"] == f"attachment; filename*=UTF-8''loans{each['suffixes'][0]}"
        assert reply.headers["dss-version"] == rules.version
        assert reply.headers["content-type"].startswith(each["media_type"])
        assert (reply.body if each["name"] == "xlsx" else reply.text) == rules.export(each["name"])
    reply = service.get("/v1/rulesets/loans/export?to=sql&dialect=spark&set=table=t")
    assert reply.text == rules.export("sql", dialect="spark", table="t")


def test_a_wrong_request_is_a_problem_document(start, loans):
    service = start()
    service.put('RULESET "t" INPUT a: DATE INPUT A: DATE DECIDE y: NUMBER ELSE y = 1 END', name="twins")
    for path, code in {
        "loans/export": "bad-query",
        "loans/export?to=doc": "unknown-format",
        "loans/export?to=sql&dialect=oracle": "bad-option",
        "loans/export?to=html&set=a=1": "unknown-option",
        "twins/export?to=sql&dialect=sqlite": "cannot-export",
        "none/export?to=sql": "no-ruleset",
    }.items():
        assert service.get(f"/v1/rulesets/{path}").json["code"] == code
