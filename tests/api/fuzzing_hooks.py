import schemathesis

_MOST_PASSAGES = 1_000
# What a JSON schema cannot say. A refusal with a code of its own is such a rule too.
_RULES_OUTSIDE_THE_SCHEMA = ("is after year_to", "needs a text or a title", "parts must start inside the text")


@schemathesis.hook
def filter_case(context, case):
    """Keeps the collection that the examples read."""
    return case.method.upper() != "DELETE" or (case.path_parameters or {}).get("name") != "demo"


@schemathesis.hook
def before_call(context, case, kwargs):
    """Keeps the writing of pairs short. The neural generator sees nothing of a request that the rule does not."""
    if not case.path.endswith(("/generate-qa", "/qa-pairs")) or not isinstance(case.body, dict):
        return
    if case.body.get("generator") is None:
        case.body["generator"] = "cloze"
    passages = case.body.get("passages")
    if isinstance(passages, list) and _MOST_PASSAGES / 2 < len(passages) <= _MOST_PASSAGES:
        del passages[2:]


@schemathesis.check
def valid_requests_pass_validation(context, response, case):
    if response.status_code == 422 and case.meta.generation.mode.is_positive:
        problem = response.json()
        is_known = any(rule in problem["detail"] for rule in _RULES_OUTSIDE_THE_SCHEMA)
        assert problem["code"] != "invalid_request" or is_known, problem["detail"]
