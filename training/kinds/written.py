"""Model-written questions in the short, plain forms that people type and BioASQ's experts seldom wrote."""

import random

from app.answering.records import Kind

_FILLERS = {
    "drug": ["aspirin", "lithium", "heparin", "digoxin", "tamoxifen", "morphine", "clozapine", "the vaccine"],
    "disease": ["asthma", "gout", "malaria", "lupus", "sepsis", "heart failure", "anemia", "migraine"],
    "acts": ["reverses", "blocks", "treats", "cures", "inhibits", "activates", "degrades", "triggers", "lowers"],
    "act": ["block", "treat", "inhibit", "activate", "bind", "target", "lower", "cause", "encode"],
    "had": ["get", "receive", "take", "develop", "report", "use", "measure"],
    "people": ["patients", "the mice", "participants", "the authors", "the children"],
    "one": [
        *("antidote", "dose", "diagnosis", "drug", "cause", "vector", "target", "comparator", "primary outcome"),
        *("sample size", "study design", "intervention", "first-line treatment", "follow-up period", "pathogen"),
    ],
    "many": [
        *("side effects", "symptoms", "risk factors", "complications", "causes", "signs", "types", "treatments"),
        *("contraindications", "adverse events", "indications", "inclusion criteria", "biomarkers"),
    ],
}
_TEMPLATES: dict[Kind, list[str]] = {
    "factoid": [
        "What {acts} {drug}?",
        "What {acts} {disease}?",
        "What does {drug} {act}?",
        "What did {people} {had}?",
        "What is the {one}?",
        "What was the {one}?",
        "What is the {one} for {disease}?",
        "What is given for {disease}?",
        "What is used to treat {disease}?",
        "{one} for {disease}",
        "Name the {one} of {disease}.",
    ],
    "list": [
        "{many} of {drug}",
        "{disease} {many}",
        "Give me the {many} of {disease}.",
        "Tell me the {many} of {drug}.",
        "Enumerate the {many} of {disease}.",
        "What were the {many}?",
        "Which {many} were reported?",
    ],
    "summary": [
        "Tell me about {disease}.",
        "Summarise the evidence on {drug} in {disease}.",
        "Explain how {drug} works.",
        "Compare {drug} with placebo.",
        "What is known about {drug}?",
        "What did the study conclude about {drug}?",
        "{drug} {disease}",
    ],
}
_EACH = 6


def written_questions() -> list[tuple[str, Kind]]:
    generator = random.Random(0)
    filled = (
        (template.format(**{name: generator.choice(words) for name, words in _FILLERS.items()}), kind)
        for kind, templates in _TEMPLATES.items()
        for template in templates * _EACH
    )
    return list(dict.fromkeys(filled))
