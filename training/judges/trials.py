"""Model-written patterns of clinical results, which labelled sets are short of: null findings, directions,
comparisons either way round, and sentences that only announce a study."""

import random
from collections.abc import Sequence

from training.judges.cases import Case, Label

_HARMS = (
    "mortality|hospital admissions|pain scores|relapse rates|stroke risk|fracture risk|length of stay|"
    "symptom severity|infection rates|recurrence|postoperative nausea|cardiovascular events|fatigue|"
    "risk of bleeding|exacerbations|disability|risk of {disease}|incidence of {disease}"
)
_BENEFITS = (
    "overall survival|quality of life|response rates|lung function|exercise capacity|cognitive function|"
    "progression-free survival|remission rates|bone density|sleep quality|functional recovery|adherence"
)
# {a} is the treatment, {b} what it is compared with and {o} the outcome.
_CHANGED = (
    "{a} significantly {moved} {o} compared with {b}{p}.|{o} was {level} with {a} than with {b}{p}.|"
    "Patients with {disease} given {a} had {level} {o} than those given {b}.|"
    "Compared with {b}, {a} was associated with {a_change} in {o}{p}.|"
    "{o} was {inverse} in the {b} group than in the {a} group{p}.|"
    "In {disease}, {a} {moved} {o} by {n}%, with no difference in adverse events.|"
    "Although it did not affect {other}, {a} {moved} {o}.|{a} not only {moved} {o} but was also cheaper than {b}.|"
    "{o} {went} after treatment with {a}, but not with {b}.|"
    "{o} was {own}% with {a} and {their}% with {b} (P=0.00{digit}).|"
    "The pooled analysis showed {a_change} in {o} among users of {a}{p}."
)
_UNCHANGED = (
    "{a} did not {move} {o} in patients with {disease}.|{a} had no effect on {o}.|"
    "There was no significant difference in {o} between {a} and {b}{ns}.|"
    "{o} was similar in the {a} and {b} groups{ns}.|{o} did not differ between those given {a} and {b}{ns}.|"
    "{a} failed to {move} {o} as compared with {b}.|We found no evidence that {a} {move}s {o}.|"
    "{a} {moved} {other} but not {o}.|Although {a} {moved} {other}, {o} was unchanged.|"
    "Neither {a} nor {b} {moved} {o}.|{a} was not associated with {a_change} in {o}{ns}.|"
    "{a} was no better than {b} with respect to {o}.|{o} was comparable with {a} and with {b}{ns}.|"
    "{o} was slightly {level} with {a}, but the difference was not statistically significant{ns}.|"
    "{o} was {n}.{digit}% with {a} and {n}.0% with {b} (P=0.{n}).|{o} was unaffected by {a}.|"
    "Treatment with {a} did not result in significantly {level} {o} than {b}."
)
_ANNOUNCED = (
    "We aimed to determine whether {a} {move}s {o} in {disease}.|It is unknown whether {a} {move}s {o}.|"
    "Patients with {disease} were randomly assigned to {a} or {b}.|The primary outcome was {o}.|"
    "Effect of {a} on {o} in {disease}: a randomised trial.|We hypothesised that {a} would {move} {o}.|"
    "This study compared {o} between {a} and {b}.|Does {a} {move} {o}?|"
    "The effect of {a} on {o} has not been studied.|{o} was not assessed in this trial of {a}.|"
    "We enrolled {n}{digit} patients with {disease} who received {a}."
)
_ASKED = (
    "Does {a} {move} {o}?|Does {a} {move} {o} in {disease}?|Can {a} {move} {o}?|"
    "Is {a} associated with {level} {o}?|Is {o} {level} with {a} than with {b}?|Is {o} {moved} by {a}?"
)
_ASKED_OF_MERIT = "Is {a} effective for {disease}?|Is {a} better than {b}?|Is {a} superior to {b} for {o}?"
_ASKED_OF_CHANGE = "Does {a} affect {o}?|Is there a difference in {o} between {a} and {b}?|Does {a} change {o}?"
_ASKED_OF_SAMENESS = "Is {o} similar with {a} and {b}?|Is {o} unaffected by {a}?"
_SAFE = (
    "{a} was well tolerated, with no serious adverse events.|{a} did not increase the risk of complications.|"
    "No excess of adverse outcomes was seen with {a}.|Adverse events were no more frequent with {a} than with {b}."
)
_UNSAFE = (
    "{a} caused severe toxicity in {n}% of patients.|{a} should be avoided in patients with {disease}.|"
    "Serious adverse events were more frequent with {a} than with {b}.|The trial of {a} was stopped for excess deaths."
)
_DIRECTIONS = {
    1: ("increase|raise", "higher|greater", "an increase|a rise", "rose|increased"),
    -1: ("reduce|decrease|lower", "lower", "a reduction|a decrease", "fell|declined"),
}


class _Trial:
    def __init__(self, treatments: Sequence[str], diseases: Sequence[str], generator: random.Random) -> None:
        self._random = generator
        self.desirable = generator.choice([1, -1])
        outcomes = (_BENEFITS if self.desirable == 1 else _HARMS).format(disease=generator.choice(diseases))
        outcome, other = generator.sample(outcomes.split("|"), 2)
        treatment, rival, self.stranger = generator.sample(treatments, 3)
        rival = generator.choice([rival, rival, "placebo", "usual care"])
        self.slots = {"a": treatment, "b": rival, "o": outcome, "other": other, "disease": generator.choice(diseases)}

    def write(self, patterns: str, direction: int, **slots: str) -> str:
        move, level, a_change, went = map(self._pick, _DIRECTIONS[direction])
        if self.desirable == 1 and self._random.random() < 0.4:
            move = "improve" if direction == 1 else "worsen"
        n, digit, ratio = self._random.randint(21, 69), self._random.randint(1, 9), 1 + direction * 0.3
        text = self._pick(patterns).format(
            **(self.slots | slots),
            **{"move": move, "moved": move.removesuffix("e") + "ed", "level": level, "a_change": a_change},
            **{"went": went, "inverse": "lower" if direction == 1 else "higher", "n": n, "digit": digit},
            **{"own": n + direction * (digit + 8), "their": n},
            p=self._pick(f"||| (p<0.001)| (P=0.0{digit % 4 + 1})| (HR {ratio + digit / 100:.2f})"),
            ns=self._pick(f"|| (p=0.{n})| (RR 0.9{digit}, 95% CI 0.{n + 15} to 1.{n})"),
        )
        return text[0].upper() + text[1:]

    def _pick(self, choices: str) -> str:
        return self._random.choice(choices.split("|"))


def trial_cases(treatments: Sequence[str], diseases: Sequence[str], count: int, generator: random.Random) -> list[Case]:
    if len(treatments) < 3 or not diseases:
        return []
    return [_case(_Trial(treatments, diseases, generator), generator) for _ in range(count)]


def _case(trial: _Trial, generator: random.Random) -> Case:
    asked, found = generator.choice([1, -1]), generator.choice([1, -1, 0])
    question = trial.write(_ASKED, asked)
    result = trial.write(_CHANGED, found) if found else trial.write(_UNCHANGED, asked)
    safe = asked == 1
    safety = trial.write(_SAFE if safe else _UNSAFE, 1)
    reverse = {"a": trial.slots["b"], "b": trial.slots["a"]}
    compared = trial.write(
        "|".join(each for each in _CHANGED.split("|") if "than in" in each or "than with" in each), 1
    )
    kinds: list[tuple[int, str, str, bool | None]] = [
        (8, question, result, found == asked),
        (3, question, trial.write(_CHANGED, asked), True),
        (3, trial.write(_ASKED_OF_MERIT, 1), result, found == trial.desirable),
        (2, trial.write(_ASKED_OF_CHANGE, 1), result, bool(found)),
        (1, trial.write(_ASKED_OF_SAMENESS, 1), result, not found),
        (2, trial.write("Is {o} {level} with {a} than with {b}?", asked, **reverse), compared, asked == -1),
        (1, trial.write("Is {a} safe?|Is {a} safe in {disease}?|Is {a} well tolerated?", 1), safety, safe),
        (1, trial.write("Is {a} harmful?|Does {a} cause serious side effects?", 1), safety, not safe),
        (3, generator.choice([question, trial.write(_ASKED_OF_MERIT, 1)]), trial.write(_ANNOUNCED, asked), None),
        (1, trial.write("Is {a} effective for {disease}?", 1), trial.write(_SAFE, 1), None),
        (2, trial.write(_ASKED, asked, a=trial.stranger), result, None),
        (1, trial.write(_ASKED, asked, o=generator.choice(["blood pressure", "body weight", "anxiety"])), result, None),
    ]
    ((_, question, sentence, answer),) = generator.choices(kinds, [kind[0] for kind in kinds])
    label: Label = "silent" if answer is None else "yes" if answer else "no"
    return Case(question, (sentence,), label)
