"""The English word lists that question analysis reads a question with."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ASKING = _words("what which who whom whose when where why how")
COMMANDS = _words("list name describe define give provide identify mention explain")
BE = _words("is are was were 's be been")
AUXILIARIES = BE | _words("do does did has have had can could may might must shall should will would")
LEADING = _words(
    "the a an some any all one two three four five six ten several most more main major another this these those"
    " his her its their your my our following at least currently"
    " commonly widely frequently common important prominent popular only"
)
ENDING = (
    AUXILIARIES
    | ASKING
    | _words(
        "of in on at to for from with by as about into between among during after before against through within without"
        " under over via than that if not also the a an you i we they it he she there each per upon behind besides"
        ' usually commonly often once first ever best mainly primarily typically currently specifically , ; : ? " `'
        " responsible present available able due useful effective essential necessary important"
        " most suitable worldwide used called underlying causing"
    )
)
ADJECTIVES = _words("first best effective available useful essential suitable underlying")
VERBS = _words(
    "cause encode regulate inhibit bind target interact contain use make play control mediate induce affect activate"
    " catalyze phosphorylate produce comprise form act lead occur belong participate constitute prevent transmit"
    " include block carry promote recognize involve take get say run live begin come go give mean exist undergo"
    " require express contribute compose define determine describe measure border boast claim call hold lie stand"
    " separate connect feature appear show serve provide remove cleave predict treat exist end start result link"
)
PAST = _words(
    "known found made won wrote became gave took got went came saw said led sang ran began built sold held lost shot"
    " given taken seen shown thought met told brought bore fell flew drew rode left spent sent put"
)
# "What type of tumour" asks for a tumour.
TRANSPARENT = _words(
    "name type kind sort class group form family category example member one variety part species breed brand list"
)
COMPLEMENTS = [("of", word) for word in ("action", "inheritance", "administration", "transmission")]


# Too few training questions use each of these for it to be learned alone.
QUANTITIES = _words(
    "age amount concentration cost count cutoff depth diameter distance dosage dose duration fraction frequency"
    " half-life height incidence length lifespan mass mortality number odds percent percentage prevalence probability"
    " proportion rate ratio sensitivity size specificity speed temperature threshold volume weight width"
)
