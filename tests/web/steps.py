"""Steps that many tests take."""

from urllib.parse import urlencode


def open_question(page, question, collection="demo", **more):
    page.goto(f"/#ask?{urlencode({'q': question, 'collection': collection, **more})}")


def ask(page, question):
    page.get_by_role("textbox", name="Question").fill(question)
    page.keyboard.press("Enter")
