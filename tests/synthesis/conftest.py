import pytest

from app.corpus.documents import Document

# Model-written.
TEXTS = [
    "Idarucizumab is a monoclonal antibody fragment that reverses the anticoagulant effect of dabigatran. "
    "Andexanet alfa is the reversal agent for factor Xa inhibitors.",
    "🧬 Wilson disease (WD) is caused by mutations in the ATP7B gene.\n\n  Penicillamine is the first-line chelator "
    "for WD. Kayser-Fleischer rings are deposits of copper in the cornea.",
    "IL-1β is cleaved by caspase-1 in the inflammasome. Canakinumab is a monoclonal antibody that neutralises IL-1β.",
    "Ethosuximide blocks T-type calcium channels in thalamic neurons. Ethosuximide is used to treat absence epilepsy.",
]


@pytest.fixture(scope="session")
def passages():
    return [Document(f"p{number}", text) for number, text in enumerate(TEXTS)]


@pytest.fixture(scope="session")
def cloze(demo_service):
    return demo_service.synthesisers.get("cloze")
