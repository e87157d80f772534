"""A small model-written sample to try the service on. It is not literature."""

from app.corpus.documents import Document
from app.corpus.library import Library

DEMO_COLLECTION = "demo"

_SAMPLES = {
    "ethosuximide": (
        "Ethosuximide in absence epilepsy",
        "Absence seizures arise from rhythmic firing in circuits that join the thalamus and the cortex. Ethosuximide "
        "blocks T-type calcium channels in thalamic neurons and so damps that rhythm. It is a first choice for "
        "childhood absence epilepsy. Its commonest side effect is nausea.",
    ),
    "metformin": (
        "How metformin lowers blood glucose",
        "Metformin is the usual first drug for type 2 diabetes. It reduces glucose production in the liver. Metformin "
        "activates AMP-activated protein kinase (AMPK), an enzyme that senses the cell's energy. Long use can cause a "
        "deficiency of vitamin B12.",
    ),
    "dabigatran": (
        "Reversing direct oral anticoagulants",
        "Dabigatran is an oral inhibitor of thrombin. Idarucizumab, an antibody fragment, reverses dabigatran within "
        "minutes. The effect of rivaroxaban and apixaban is reversed by andexanet alfa.",
    ),
    "cystic-fibrosis": (
        "The genetics of cystic fibrosis",
        "Cystic fibrosis is caused by mutations in the CFTR gene, which encodes a chloride channel. Its inheritance is "
        "autosomal recessive. The most common mutation is F508del. Ivacaftor helps the channel to stay open.",
    ),
    "infliximab": (
        "Antibodies against cytokines",
        "Infliximab is a chimeric monoclonal antibody that neutralises TNF-α. It is used in Crohn's disease and "
        "rheumatoid arthritis. Tocilizumab blocks the IL-6 receptor, and anakinra blocks the IL-1 receptor.",
    ),
    "imatinib": (
        "Targeted treatment of chronic myeloid leukaemia",
        "Chronic myeloid leukaemia (CML) follows a translocation between chromosomes 9 and 22. Imatinib inhibits the "
        "BCR-ABL tyrosine kinase that results. The T315I mutation makes the kinase resistant to imatinib.",
    ),
    "lyme": (
        "Lyme disease",
        "Lyme disease is caused by the spirochaete Borrelia burgdorferi. It is transmitted by Ixodes ticks. The first "
        "sign is often a spreading rash called erythema migrans. Early infection is treated with doxycycline.",
    ),
    "antidotes": (
        "Common antidotes",
        "Naloxone is the antidote for opioid overdose. Paracetamol poisoning is treated with N-acetylcysteine, which "
        "restores glutathione in the liver. Flumazenil reverses the sedation caused by benzodiazepines.",
    ),
    "tuberculosis": (
        "Treating tuberculosis",
        "The drugs first used to treat tuberculosis are isoniazid, rifampicin, pyrazinamide and ethambutol. The usual "
        "course lasts six months.",
    ),
}

# Evidence that conflicts, and a retraction. The drug does not exist, so none of this can pass for a real finding.
_INVENTED = "Both the trial and its drug are invented."
_TRIALS = {
    "a": (
        {"year": 2021},
        "The trial enrolled 412 adults with migraine. Examplumab reduced migraine attacks by half compared with "
        "placebo.",
    ),
    "b": (
        {"year": 2023},
        "The trial enrolled 96 adolescents with migraine. Examplumab was no better than placebo at reducing "
        "migraine attacks.",
    ),
    "c": (
        {"year": 2024},
        "The trial enrolled 655 adults with chronic migraine. Examplumab significantly reduced the number of migraine "
        "attacks over twelve weeks.",
    ),
    "d": (
        {"year": 2019, "retracted": True},
        "The trial enrolled 30 adults with migraine. Examplumab reduced migraine attacks in every patient.",
    ),
}


def load_demo(library: Library) -> None:
    metadata = {"sample": True, "note": "Model-written sample text, not a publication."}
    documents = [
        Document(f"sample-{name}", text, f"Sample: {title}", metadata) for name, (title, text) in _SAMPLES.items()
    ]
    documents += [
        Document(
            f"sample-trial-{name}", f"{_INVENTED} {text}", f"Sample: Invented trial {name.upper()}", metadata | own
        )
        for name, (own, text) in _TRIALS.items()
    ]
    library.upsert(DEMO_COLLECTION, documents)
